package command

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// HadoopStyle makes run the body of a command whose options have one dash, as Hadoop's do. The flags defined on cmd,
// which are bobbin's own and have two, are taken out wherever they stand, and run gets the other words.
func HadoopStyle(cmd *cobra.Command, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		own, others := splitFlags(cmd.Flags(), args)
		if err := cmd.Flags().Parse(own); err != nil {
			return err
		}
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		return run(cmd, others)
	}
	return cmd
}

func splitFlags(flags *pflag.FlagSet, args []string) (own, others []string) {
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return own, append(others, args[i:]...)
		}
		long, isLong := strings.CutPrefix(args[i], "--")
		name, _, hasValue := strings.Cut(long, "=")
		flag := flags.Lookup(name)
		if !isLong || flag == nil {
			others = append(others, args[i])
			continue
		}
		own = append(own, args[i])
		if !hasValue && flag.NoOptDefVal == "" && i+1 < len(args) {
			i++
			own = append(own, args[i])
		}
	}
	return own, others
}
