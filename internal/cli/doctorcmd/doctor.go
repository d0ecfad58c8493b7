// Package doctorcmd is `bobbin doctor`.
package doctorcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
)

type examination struct {
	*cobra.Command
	log     string
	offline bool
	asJSON  bool
}

// Command returns the command.
func Command() *cobra.Command {
	e := &examination{Command: &cobra.Command{
		Use:   "doctor [generic options] [APP_ID | --log FILE]",
		Short: "Find why a submission fails, and the cure",
		Long: "Examines the site files and the cluster that they name; or one application's diagnostics and logs; or the output of any client.\n" +
			"Exits 1 if it finds an error, or if the application has failed.",
		Example: "  bobbin doctor\n  bobbin doctor application_1700000000000_0007\n  flink run job.jar 2>&1 | bobbin doctor --log -",
	}}
	e.Flags().StringVar(&e.log, "log", "", "examine this `FILE` of output, or - for standard input")
	e.Flags().BoolVar(&e.offline, "offline", false, "examine the site files only")
	e.Flags().BoolVar(&e.asJSON, "json", false, "print JSON")
	return command.HadoopStyle(e.Command, func(_ *cobra.Command, args []string) error { return e.run(args) })
}

func (e *examination) run(args []string) error {
	options, words, err := command.SplitGeneric(args)
	if err != nil {
		return err
	}
	hasLog := e.Flags().Changed("log")
	if len(words) > 1 || len(words) == 1 && (hasLog || e.offline) {
		return errors.New("expected one APP_ID, or --log FILE, or neither")
	}
	if hasLog {
		return e.examineLog()
	}
	settings, err := options.Load()
	switch {
	case err != nil:
		return e.report(doctor.Unreadable(err), "")
	case len(words) == 1:
		return e.examineApplication(settings, words[0])
	}
	fmt.Fprintln(e.ErrOrStderr(), "Site files:", cmp.Or(strings.Join(settings.Files(), ", "), "none"))
	if e.offline {
		return e.report(doctor.Site(settings), "No problem found in the site files.")
	}
	findings, err := doctor.Cluster(e.Context(), settings)
	if err != nil {
		return err
	}
	return e.report(findings, "No problem found.")
}

func (e *examination) examineLog() error {
	name, log := "standard input", e.InOrStdin()
	if e.log != "-" {
		file, err := os.Open(e.log)
		if err != nil {
			return err
		}
		defer file.Close()
		name, log = e.log, file
	}
	findings, err := doctor.Log(e.Context(), name, log)
	if err != nil {
		return err
	}
	return e.report(findings, "nothing recognised")
}

func (e *examination) examineApplication(settings *conf.Conf, name string) error {
	if number, isJob := strings.CutPrefix(name, "job_"); isJob {
		name = "application_" + number
	}
	id, err := yarn.ParseApplicationID(name)
	if err != nil {
		return err
	}
	diagnosis, err := doctor.Application(e.Context(), settings, id)
	if err != nil {
		return err
	}
	if e.asJSON {
		err = command.PrintJSON(e.OutOrStdout(), diagnosis)
	} else {
		_, err = fmt.Fprint(e.OutOrStdout(), diagnosis)
	}
	return exit(err, diagnosis.Findings.HasError() || diagnosis.Report.FinalStatus == yarn.FinalFailed)
}

func (e *examination) report(findings doctor.Findings, ifNone string) (err error) {
	if e.asJSON {
		err = command.PrintJSON(e.OutOrStdout(), map[string]any{"findings": findings})
	} else {
		_, err = fmt.Fprint(e.OutOrStdout(), cmp.Or(findings.String(), ifNone+"\n"))
	}
	return exit(err, findings.HasError())
}

func exit(err error, foundError bool) error {
	if err == nil && foundError {
		return &command.Exit{Status: 1}
	}
	return err
}
