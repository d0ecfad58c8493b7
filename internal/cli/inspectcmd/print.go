package inspectcmd

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
)

// page lines up the cells of each section.
type page struct{ *tabwriter.Writer }

func newPage(w io.Writer) page { return page{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

func (p page) section(title string, rows int) {
	if rows > 0 {
		fmt.Fprintf(p, "\n%s:\n", command.Printable(title))
	}
}

func (p page) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = command.Printable(fmt.Sprint(cell))
	}
	fmt.Fprintln(p, " ", strings.TrimRight(strings.Join(texts, "\t"), "\t"))
}

func (p page) lines(title string, lines []string) {
	p.section(title, len(lines))
	for _, line := range lines {
		p.row(strings.ReplaceAll(line, "\t", "    "))
	}
}

func (p page) text(title, text string) {
	if text = strings.TrimSpace(text); text != "" {
		p.lines(title, strings.Split(text, "\n"))
	}
}

func (p page) variables(title string, values map[string]string) {
	p.section(title, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		p.row(name + "=" + values[name])
	}
}

func printReport(w io.Writer, r inspect.Report) error {
	p := newPage(w)
	fmt.Fprintln(p, r.ID)
	if app := r.Application; app != nil {
		p.row("state", fmt.Sprintf("%s, final status %s", app.State, app.FinalStatus))
		p.row("name", app.Name)
		p.row("user", app.User)
		p.row("queue", app.Queue)
		p.text("Diagnostics", app.Diagnostics)
	}
	p.text("Refused", r.Refusal)
	p.timeline(r.Timeline)
	p.section("Staged files", len(r.Staged))
	for _, file := range r.Staged {
		p.row(map[bool]string{true: "d", false: "-"}[file.IsDir]+file.Permission.String(), file.Owner, file.Length, file.Path)
	}
	p.section("Splits", len(r.Splits))
	for _, split := range r.Splits {
		p.row(split, strings.Join(split.Hosts, ","))
	}
	p.variables("Settings that are not Hadoop's defaults", r.Settings)
	if r.Submission != nil {
		p.submission(r.Submission)
	}
	if r.Launch != nil {
		p.launch(r.Launch)
	}
	p.lines("Not shown", r.Missing)
	return p.Flush()
}

func (p page) timeline(steps []inspect.Step) {
	p.section("Timeline", len(steps))
	for _, step := range steps {
		name, detail := step.Name, step.Detail
		if step.Count > 1 {
			name += fmt.Sprintf(" ×%d", step.Count)
		}
		if failure, _, _ := strings.Cut(step.Error, "\n"); step.Failing {
			detail += " <-- FAILED HERE: " + failure
		} else if failure != "" {
			detail += " (" + failure + ")"
		}
		p.row(fmt.Sprintf("%+.3fs", step.Time.Sub(steps[0].Time).Seconds()), step.Service, name, strings.TrimSpace(detail))
	}
}

func (p page) submission(s *yarn.Submission) {
	p.section("Launch context", 1)
	p.row("type", s.Type)
	p.row("queue", s.Queue)
	p.row("master", s.Resource)
	p.row("attempts", s.MaxAttempts)
	p.row("command", strings.Join(s.Master.Commands, " "))
	p.variables("Environment", s.Master.Environment)
	p.section("Resources", len(s.Master.Resources))
	for _, name := range slices.Sorted(maps.Keys(s.Master.Resources)) {
		resource := s.Master.Resources[name]
		p.row(name, resource.Type, resource.Visibility, resource.URL)
	}
}

func (p page) launch(l *inspect.Launch) {
	p.text("Launch script of "+l.Container.String(), l.Script)
	p.text("Expanded command", strings.Join(l.Command, " "))
	p.lines("Class path", l.ClassPath)
	if l.MainClass != "" {
		p.lines("Main class", []string{l.MainClass + " from " + cmp.Or(l.MainSource, "no entry of the class path")})
	}
	p.text("The launch failed", l.Failure)
}

func printDifferences(w io.Writer, a, b inspect.Report) error {
	p := newPage(w)
	fmt.Fprintf(p, "- %s\n+ %s\n", a.ID, b.ID)
	differences := inspect.Diff(a, b)
	for _, d := range differences {
		p.lines(d.What, []string{"- " + d.A, "+ " + d.B})
	}
	if len(differences) == 0 {
		fmt.Fprintln(p, "\nNothing differs but ids and times.")
	}
	p.lines("Not compared", slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Missing, b.Missing)))))
	return p.Flush()
}
