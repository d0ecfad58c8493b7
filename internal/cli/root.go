// Package cli is the bobbin command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/internal/cli/clustercmd"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/cli/confcmd"
	"github.com/bobbin/bobbin/internal/cli/doctorcmd"
	"github.com/bobbin/bobbin/internal/cli/faultcmd"
	"github.com/bobbin/bobbin/internal/cli/flinkcmd"
	"github.com/bobbin/bobbin/internal/cli/fscmd"
	"github.com/bobbin/bobbin/internal/cli/inspectcmd"
	"github.com/bobbin/bobbin/internal/cli/jobcmd"
	"github.com/bobbin/bobbin/internal/cli/streamingcmd"
	"github.com/bobbin/bobbin/internal/cli/yarncmd"
)

// Main runs the command line of this process and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), command.StopSignals()...)
	defer stop()
	// The first signal asks for a clean end, and a later one kills. Wrappers such as timeout deliver each signal twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })

	cmd, err := Root().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*command.Exit](err)
	if !ok {
		exit = &command.Exit{Status: 1, Err: err}
	}
	if exit.Err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", cmd.CommandPath(), err)
	}
	return exit.Status
}

// Root is the tree of commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "bobbin",
		Short:         "Hadoop in one small binary, for testing and debugging job submission",
		Example:       "  bobbin streaming -input docs -output counts -mapper 'wc -w' -reducer cat",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(clustercmd.Up(), clustercmd.Exec())
	root.AddCommand(confcmd.Command())
	root.AddCommand(faultcmd.Command())
	root.AddCommand(flinkcmd.Command())
	root.AddCommand(fscmd.Command())
	root.AddCommand(streamingcmd.Command(), jobcmd.Command())
	root.AddCommand(doctorcmd.Command())
	root.AddCommand(inspectcmd.Command())
	root.AddCommand(yarncmd.Command())
	root.AddCommand(versionCommand())
	addBuiltIns(root)
	completeOwnOptions(root)
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print bobbin's version",
		Example: "  bobbin version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "bobbin", version())
		},
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
