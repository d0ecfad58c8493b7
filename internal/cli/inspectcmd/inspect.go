// Package inspectcmd is bobbin inspect.
package inspectcmd

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/cli/control"
)

// Command returns the command.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [generic options] APP_ID [APP_ID]",
		Short: "Show what was submitted, or what differs between two submissions",
		Long: "Shows a submission's calls, staged files, splits, settings, launch context, launch script and class path.\n" +
			"An emulator has all of that for any client, also after staging was cleaned. A real cluster has less.",
		Example: "  bobbin inspect application_1700000000000_0007\n  bobbin inspect job_1700000000000_0006 job_1700000000000_0007",
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return command.HadoopStyle(cmd, func(cmd *cobra.Command, args []string) error {
		site, names, err := command.LoadAmong(args)
		if err != nil {
			return err
		}
		if len(names) != 1 && len(names) != 2 {
			return errors.New("expected one APP_ID, or two to compare")
		}
		reports := make([]inspect.Report, len(names))
		for i, name := range names {
			if reports[i], err = fetch(cmd.Context(), site, name); err != nil {
				return err
			}
		}
		switch out := cmd.OutOrStdout(); {
		case len(reports) == 1 && *asJSON:
			return command.PrintJSON(out, reports[0])
		case len(reports) == 1:
			return printReport(out, reports[0])
		case *asJSON:
			return command.PrintJSON(out, map[string]any{"differences": inspect.Diff(reports[0], reports[1])})
		default:
			return printDifferences(out, reports[0], reports[1])
		}
	})
}

func fetch(ctx context.Context, site *conf.Conf, name string) (report inspect.Report, err error) {
	if number, isJob := strings.CutPrefix(name, "job_"); isJob {
		name = "application_" + number
	}
	id, err := yarn.ParseApplicationID(name)
	if err != nil {
		return report, err
	}
	url := control.URL(site)
	if url == "" {
		return inspect.Fetch(ctx, site, id)
	}
	err = control.Call(ctx, url, http.MethodGet, "submissions/"+id.String(), nil, &report)
	return report, err
}
