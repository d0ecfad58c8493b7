package clustercmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/proctree"
)

// Exec is bobbin exec.
func Exec() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "exec [flags] -- CMD [ARG…]",
		Short: "Run a command against a private cluster",
		Long: "Starts a cluster on free ports, runs CMD with HADOOP_CONF_DIR, YARN_CONF_DIR and BOBBIN_URL set,\n" +
			"stops the cluster, and exits as CMD did.",
		Example: "  bobbin exec --load testdata -- mvn test",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cluster, dir, err := o.start(cmd)
			if err != nil {
				return err
			}
			child := exec.Command(args[0], args[1:]...)
			child.Env = append(os.Environ(), "HADOOP_CONF_DIR="+dir, "YARN_CONF_DIR="+dir, "BOBBIN_URL="+cluster.URL())
			child.Stdin, child.Stdout, child.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			status, err := run(cmd.Context(), child)
			if err := errors.Join(err, cluster.Close()); err != nil || status != 0 {
				return &command.Exit{Status: max(status, 1), Err: err}
			}
			return nil
		},
	}
	o.register(cmd)
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// run passes signals on to the child, and gives the status that a shell would.
func run(ctx context.Context, child *exec.Cmd) (status int, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, command.StopSignals()...)
	defer signal.Stop(signals)
	if err := context.Cause(ctx); err != nil { // a signal came while the cluster was starting
		return 1, err
	}
	if err := child.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return 127, err
	} else if err != nil {
		return 126, err
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case received := <-signals:
			// A terminal sends Ctrl-C to the child itself, and a second one would cut its clean-up short.
			if received != os.Interrupt || !term.IsTerminal(int(os.Stdin.Fd())) {
				_ = child.Process.Signal(received)
			}
		case err := <-ended:
			if _, exited := errors.AsType[*exec.ExitError](err); !exited {
				return 0, err
			}
			return proctree.ExitCode(child.ProcessState), nil
		}
	}
}
