package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// addBuiltIns adds cobra's own commands ahead of time, to give them examples.
func addBuiltIns(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	const bash = "  source <(bobbin completion bash)"
	for path, example := range map[string]string{
		"help":                  "  bobbin help flink run",
		"completion":            bash,
		"completion bash":       bash,
		"completion zsh":        "  source <(bobbin completion zsh)",
		"completion fish":       "  bobbin completion fish | source",
		"completion powershell": "  bobbin completion powershell | Out-String | Invoke-Expression",
	} {
		cmd, _, _ := root.Find(strings.Fields(path))
		cmd.Example = example
	}
}

// completeOwnOptions gives completion to the commands that parse their own options, of which cobra knows nothing.
func completeOwnOptions(cmd *cobra.Command) {
	if cmd.DisableFlagParsing {
		cmd.ValidArgsFunction = completeFromHelp
	}
	for _, sub := range cmd.Commands() {
		completeOwnOptions(sub)
	}
}

func completeFromHelp(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		name, isLong := strings.CutPrefix(args[len(args)-1], "--")
		if flag := cmd.Flags().Lookup(name); isLong && flag != nil && strings.Contains(flag.Value.Type(), "|") {
			return strings.Split(flag.Value.Type(), "|"), cobra.ShellCompDirectiveNoFileComp
		}
	}
	if !strings.HasPrefix(typed, "-") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return slices.DeleteFunc(optionsInHelp(cmd), func(option string) bool {
		name, isLong := strings.CutPrefix(option, "--")
		return !strings.HasPrefix(option, typed) || isLong && cmd.Flags().Lookup(name) != nil // cobra offers those
	}), cobra.ShellCompDirectiveNoFileComp
}

// optionsInHelp lists the options that --help shows outside its examples.
func optionsInHelp(cmd *cobra.Command) (options []string) {
	var help strings.Builder
	out := cmd.OutOrStdout()
	cmd.SetOut(&help)
	defer cmd.SetOut(out)
	_ = cmd.Help() // always nil
	text := strings.Replace(help.String(), cmd.Example, "", 1)
	if strings.Contains(strings.ToLower(cmd.Use), "generic options") {
		text += " -D -conf -fs -jt"
	}
	for _, found := range regexp.MustCompile(`[\s\[|](--?[A-Za-z][\w-]*)`).FindAllStringSubmatch(text, -1) {
		options = append(options, found[1])
	}
	slices.Sort(options)
	return slices.Compact(options)
}
