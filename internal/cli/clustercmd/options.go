// Package clustercmd has the commands that run an emulator: up and exec.
package clustercmd

import (
	"errors"
	"log/slog"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/internal/cli/command"
)

// options are the flags that up and exec share.
type options struct {
	config    emulator.Config
	settings  []string
	stubs     []string
	faults    []string
	jars      string
	confDir   string
	freePorts bool
	verbose   bool
}

func (o *options) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.confDir, "conf-dir", "", "write the clients' site files to `DIR` (default: a temporary folder)")
	flags.BoolVar(&o.freePorts, "free-ports", false, "take free ports, not Hadoop's usual ones (exec always does)")
	flags.IntVar(&o.config.Port, "port", 0, "serve every protocol of a one-node cluster on port `N`")
	flags.StringVar(&o.config.Bind, "bind", "", "listen on `ADDR`, not 127.0.0.1; whoever reaches it can run commands as you")
	flags.StringVar(&o.config.Advertise, "advertise", "", "tell clients this `HOST[:PORT]`")
	flags.IntVar(&o.config.Nodes, "nodes", 1, "run `N` NodeManagers")
	flags.BoolVar(&o.config.HA, "ha", false, "run two NameNodes and two ResourceManagers, one of each active")
	flags.StringVar(&o.config.Nameservice, "nameservice", "", "call the pair of NameNodes `NAME`, not bobbin; implies --ha")
	flags.StringArrayVarP(&o.settings, "define", "D", nil, "set a Hadoop `KEY=VALUE` for the daemons and their clients")
	flags.StringVar(&o.config.Like, "like", "", "take queues, limits, staging and class paths from the site files in `DIR`")
	flags.StringVar(&o.config.Load, "load", "", "copy the contents of `DIR` to the root of HDFS")
	flags.StringArrayVar(&o.stubs, "stub", nil, "check the launch of `NAME[,finishes|fails][,after=2s]` (flink, spark or a main class), and run no JVM")
	flags.StringArrayVar(&o.faults, "fault", nil, "inject the fault `SPEC`, as in op=create,delay=2s (see bobbin fault --help)")
	flags.BoolVar(&o.config.SharedDisk, "shared-disk", false, "let nodes use file: paths")
	flags.StringVar(&o.jars, "jars", "", "run Java containers on this `CLASSPATH` of Hadoop's jars, not on $HADOOP_HOME")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "log what the daemons do")
	cmd.MarkFlagsMutuallyExclusive("free-ports", "port")
}

// start runs the cluster and writes its site files, whose folder it returns.
func (o *options) start(cmd *cobra.Command) (*emulator.Cluster, string, error) {
	config, err := o.emulatorConfig(cmd)
	if err != nil {
		return nil, "", err
	}
	cluster, err := emulator.Start(cmd.Context(), config)
	if err != nil {
		return nil, "", err
	}
	dir, err := writeSiteFiles(cluster, o.confDir)
	if err != nil {
		return nil, "", errors.Join(err, cluster.Close())
	}
	return cluster, dir, nil
}

func (o *options) emulatorConfig(cmd *cobra.Command) (emulator.Config, error) {
	config := o.config
	if config.Nodes == 0 {
		return config, errors.New("--nodes takes 1 or more")
	}
	config.Jars = filepath.SplitList(o.jars)
	config.Settings = map[string]string{}
	for _, text := range o.settings {
		setting, err := command.ParseSetting(text)
		if err != nil {
			return config, err
		}
		config.Settings[setting.Key] = setting.Value
	}
	for _, spec := range o.stubs {
		stub, err := emulator.ParseStub(spec)
		if err != nil {
			return config, err
		}
		config.Stubs = append(config.Stubs, stub)
	}
	for _, spec := range o.faults {
		fault, err := emulator.ParseFault(spec)
		if err != nil {
			return config, err
		}
		config.Faults = append(config.Faults, fault)
	}
	level := slog.LevelWarn
	if o.verbose {
		level = slog.LevelDebug
	}
	config.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	return config, nil
}
