// Package faultcmd is `bobbin fault`.
package faultcmd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/cli/control"
)

const help = `Injects faults into the emulator that BOBBIN_URL or the site files name.

A SPEC is a comma list. For calls:
  op=NAME          an RPC method, a WebHDFS op or a REST path such as "POST /ws/v1/cluster/apps"; * is any text
  error=CLASS      throw this, with message=TEXT as the last item
  delay=TIME       hold the call back
  drop-reply       run the call, and hang up

Conditions, which last until cleared or for=TIME, and with op=NAME begin just before that call:
  safe-mode, disk-full, datanode-unreachable, no-datanode, rm-restart, failover and no-active (with --ha),
  node-lost and node-unhealthy (node=N), queue-full (queue=NAME), memory-kill (container=ID)

When: skip=N occasions first, times=N at most, chance=0.25 with seed=N.`

// Command returns the command.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fault",
		Short: "Make things go wrong in a running emulator",
		Long:  help,
		Example: "  bobbin fault add op=submitApplication,drop-reply,times=1\n" +
			"  bobbin fault add safe-mode,for=30s\n  bobbin fault list --json\n  bobbin fault clear",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(addCommand(), listCommand(), clearCommand())
	return cmd
}

func addCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "add SPEC",
		Short:   "Inject a fault",
		Long:    help,
		Example: "  bobbin fault add op=create,error=java.io.IOException,times=2",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := emulator.ParseFault(args[0]); err != nil {
				return err
			}
			_, err := call(cmd.Context(), http.MethodPost, map[string]string{"spec": args[0]})
			return err
		},
	}
}

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show each fault and how often it fired", Example: "  bobbin fault list --json", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		answer, err := call(cmd.Context(), http.MethodGet, nil)
		if err != nil {
			return err
		}
		if *asJSON {
			return command.PrintJSON(cmd.OutOrStdout(), answer)
		}
		fmt.Fprintln(cmd.OutOrStdout(), "FIRED  SPEC")
		for _, f := range answer.Faults {
			fmt.Fprintf(cmd.OutOrStdout(), "%5d  %s\n", f.Fired, f.Spec)
		}
		return nil
	}
	return cmd
}

func clearCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "clear",
		Short:   "Remove all faults, and end their conditions",
		Example: "  bobbin fault clear",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := call(cmd.Context(), http.MethodDelete, nil)
			return err
		},
	}
}

type answer struct {
	Faults []struct {
		Spec  string `json:"spec"`
		Fired int    `json:"fired"`
	} `json:"faults"`
}

// emulatorURL has no default: faults go only to a cluster that the user has named.
func emulatorURL() (string, error) {
	if url := os.Getenv("BOBBIN_URL"); url != "" {
		return url, nil
	}
	site, err := conf.FromEnv()
	if err != nil {
		return "", err
	}
	if !site.IsSet(emulator.URLKey) {
		return "", errors.New("no emulator is named: set BOBBIN_URL or HADOOP_CONF_DIR as `bobbin up` prints them")
	}
	return site.Get(emulator.URLKey), nil
}

func call(ctx context.Context, method string, body map[string]string) (result answer, err error) {
	url, err := emulatorURL()
	if err != nil {
		return result, err
	}
	err = control.Call(ctx, url, method, "faults", body, &result)
	return result, err
}
