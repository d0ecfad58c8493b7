package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bobbin/bobbin/hadoop/applogs"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// logTail is how much of the end of each container log is read.
const logTail = 4 << 20

// Diagnosis is what is known of an application.
type Diagnosis struct {
	Report   yarn.ApplicationReport `json:"application,omitzero"`
	Findings Findings               `json:"findings"`
	// Unread says why some of its logs could not be examined.
	Unread string `json:"unread,omitempty"`
}

// String lays the diagnosis out for a terminal. Without findings it gives the application's own diagnostics.
func (d Diagnosis) String() string {
	var text strings.Builder
	if d.Report.State != "" {
		fmt.Fprintf(&text, "%s is %s, with final status %s.\n", d.Report.ID, d.Report.State, d.Report.FinalStatus)
	}
	if d.Unread != "" {
		fmt.Fprintln(&text, "Not all of its logs could be read:", d.Unread)
	}
	if len(d.Findings) > 0 {
		return text.String() + d.Findings.String()
	}
	fmt.Fprintln(&text, "nothing recognised")
	for line := range strings.Lines(d.Report.Diagnostics) {
		fmt.Fprintln(&text, " ", printable(line))
	}
	return text.String()
}

// Application examines an application's diagnostics, those of each attempt, and its containers' logs. If the
// ResourceManager cannot be asked, the findings say why.
func Application(ctx context.Context, settings *conf.Conf, id yarn.ApplicationID) (Diagnosis, error) {
	v, err := newVisit(settings, nil)
	if err != nil {
		return Diagnosis{Findings: cannotLogIn(err)}, nil
	}
	if !v.namesRM() {
		return Diagnosis{Findings: Merge(v.misplacedKeys(), Findings{v.unset(rmKey, "there is no ResourceManager to ask.")})}, nil
	}
	rm, err := v.yarnClient()
	if err != nil {
		return Diagnosis{}, err
	}
	defer rm.Close()
	report, err := rm.Report(ctx, id)
	if yarn.IsNotFound(err) || ctx.Err() != nil {
		return Diagnosis{}, err
	} else if err != nil {
		return Diagnosis{Findings: Merge(Findings{v.unusable(resourceManager, rmKey, err)})}, nil
	}
	s := newScan()
	s.clues[hasApplication] = Evidence{Text: id.String()}
	s.readText(id.String(), report.Diagnostics)
	attempts, unread := rm.Attempts(ctx, id)
	for _, attempt := range attempts {
		s.readText(attempt.ID.String(), attempt.Diagnostics)
	}
	if !report.Launched.IsZero() || report.State != yarn.StateAccepted && len(attempts) > 0 {
		unread = errors.Join(unread, s.readLogs(ctx, settings, report))
	}
	report.Diagnostics = conf.MaskText(report.Diagnostics)
	diagnosis := Diagnosis{Report: report, Findings: s.findingsFor(report)}
	if unread != nil {
		diagnosis.Unread = printable(unread.Error())
	}
	return diagnosis, ctx.Err()
}

func (s *scan) readLogs(ctx context.Context, settings *conf.Conf, report yarn.ApplicationReport) error {
	query := applogs.Query{Application: report.ID, Owner: report.User, Bytes: -logTail, Want: func(log applogs.Log) bool { return log.Name != "directory.info" }}
	return applogs.Read(ctx, settings, query, func(log applogs.Log, content io.Reader) error {
		return s.read(ctx, fmt.Sprintf("%s/%s", log.Container, log.Name), content)
	})
}

// findingsFor lets the report, not the logs, say how things ended.
func (s *scan) findingsFor(report yarn.ApplicationReport) Findings {
	if report.State != yarn.StateAccepted {
		s.leaveQueue()
	}
	for _, seen := range s.seen {
		if seen.fate = fatal; report.FinalStatus == yarn.FinalSucceeded {
			seen.fate = survived
		}
	}
	return s.findings()
}
