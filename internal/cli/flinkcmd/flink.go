// Package flinkcmd is `bobbin flink`: Flink's command line and yarn-session.sh.
package flinkcmd

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/submitter/flink"
)

const (
	targetKey      = "execution.target"
	applicationKey = "yarn.application.id"
)

// Command is `bobbin flink`.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "flink",
		Short: "Submit and control Flink jobs on YARN, as the flink command does",
		Long: "Submit and control Flink jobs on YARN, as the flink command does.\n" +
			"FLINK_HOME names the distribution to ship, and HADOOP_CONF_DIR the cluster.",
		Example: "  bobbin flink run-application -t yarn-application --wait job.jar --input hdfs:///in",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return errors.Join(cmd.Help(), errors.New("Please specify an action."))
		},
	}
	for _, a := range []action{
		runAction(), runApplicationAction(), infoAction(), listAction(), cancelAction(), stopAction(), savepointAction(),
		sessionAction(), provideAction(),
	} {
		root.AddCommand(a.command())
	}
	return root
}

// action is one of Flink's subcommands.
type action struct {
	use, short, example string
	options             func() []option
	takesProgram        bool // all that follows the first plain word belongs to the job
	run                 func(*invocation) error
}

// invocation is an action with its command line parsed and its configuration loaded.
type invocation struct {
	cmd    *cobra.Command
	given  parsed
	config *flink.Config
	client *flink.Client
}

func (a action) command() *cobra.Command {
	cmd := &cobra.Command{Use: a.use, Short: a.short, Example: "  bobbin flink " + a.example, DisableFlagParsing: true}
	options := func() []option { return append(a.options(), commonOptions()...) }
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n\nUsage:\n  %s %s\n\nExamples:\n%s\n\nOptions:\n%s",
			a.short, cmd.Parent().CommandPath(), a.use, cmd.Example, describe(options()))
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		given, err := parse(options(), args, a.takesProgram)
		if err != nil {
			return err
		}
		if given.has("help") {
			return cmd.Help()
		}
		i := &invocation{cmd: cmd, given: given}
		if err := i.load(); err != nil {
			return err
		}
		defer i.client.Close()
		return a.run(i)
	}
	return cmd
}

func (i *invocation) load() (err error) {
	options := []flink.Option{flink.WithLog(i.cmd.ErrOrStderr())}
	switch mimic := i.given.value("mimic-client"); mimic {
	case "":
	case "windows":
		options = append(options, flink.MimicWindowsClient())
	default:
		return fmt.Errorf("--mimic-client is %q, but can only be windows", mimic)
	}
	if on := i.given.value("on"); on != "" && on != "yarn" {
		return fmt.Errorf("--on %s: Flink runs only on yarn; for a private cluster, use bobbin exec -- bobbin flink …", on)
	}
	if i.config, err = flink.LoadConfig(flink.InstallationFromEnv()); err != nil {
		return err
	}
	if err := i.given.configure(i.config); err != nil {
		return err
	}
	if i.given.has("detached") || i.given.has("yarndetached") {
		i.config.Set("execution.attached", "false")
	}
	site, err := loadSite(i.config)
	if err != nil {
		return err
	}
	i.client, err = flink.New(site, i.config, options...)
	return err
}

// loadSite lets Flink's configuration name the site files when the environment does not, as Flink's scripts do.
func loadSite(config *flink.Config) (*conf.Conf, error) {
	for _, key := range []string{"env.hadoop.conf.dir", "env.yarn.conf.dir"} {
		if dir := config.Get(key); dir != "" && os.Getenv("HADOOP_CONF_DIR")+os.Getenv("YARN_CONF_DIR") == "" {
			site, err := conf.Load(dir)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
			return site, nil
		}
	}
	return conf.FromEnv()
}

// cluster finds the running cluster that the command line, the configuration or the last session names.
func (i *invocation) cluster() (*flink.Cluster, error) {
	if address := i.given.value("jobmanager"); address != "" && address != yarnCluster {
		return i.client.Connect(address)
	}
	text := i.config.Get(applicationKey)
	if text == "" {
		var err error
		if text, err = rememberedSession(i.config); err != nil {
			return nil, err
		}
		if text == "" {
			return nil, fmt.Errorf("no cluster is named: give -D%s=APPLICATION_ID, or -m HOST:PORT", applicationKey)
		}
		i.logf("Found Yarn properties file under %s.", propertiesFile(i.config))
	}
	id, err := yarn.ParseApplicationID(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", applicationKey, err)
	}
	return i.client.Attach(i.cmd.Context(), id)
}

func (i *invocation) logf(format string, args ...any) {
	fmt.Fprintf(i.cmd.ErrOrStderr(), format+"\n", args...)
}

// sayf prints a line as Flink's command does, unless --json was given.
func (i *invocation) sayf(format string, args ...any) {
	if !i.given.has("json") {
		fmt.Fprintf(i.cmd.OutOrStdout(), format+"\n", args...)
	}
}

// report prints the result if --json was given.
func (i *invocation) report(result any) error {
	if !i.given.has("json") {
		return nil
	}
	return command.PrintJSON(i.cmd.OutOrStdout(), result)
}

// words gives the plain words of the command line, padded to the most that there may be.
func (i *invocation) words(least, most int) ([]string, error) {
	words := i.given.words
	if len(words) < least || len(words) > most {
		return nil, fmt.Errorf("usage: %s %s", i.cmd.Parent().CommandPath(), i.cmd.Use)
	}
	return append(words, make([]string, most-len(words))...), nil
}
