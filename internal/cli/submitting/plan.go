package submitting

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/submitter"
)

// shownPlan is a plan without its secrets.
type shownPlan struct {
	Staged     []stagedFile      `json:"staged"`
	Splits     []mapreduce.Split `json:"splits"`
	Settings   map[string]string `json:"settings"` // those that are not Hadoop's defaults
	Submission *yarn.Submission  `json:"submission,omitempty"`
	Launch     *shownLaunch      `json:"launch,omitempty"`
}

type stagedFile struct {
	Path        fs.Path       `json:"path"`
	IsDir       bool          `json:"isDir"`
	Permission  fs.Permission `json:"permission"`
	Length      int64         `json:"length"`
	Replication int           `json:"replication,omitempty"`
}

// shownLaunch is what a Linux node with Apache's layout and the site's whitelist would make of the launch context.
type shownLaunch struct {
	Script     string   `json:"script"`
	ClassPath  []string `json:"classPath,omitempty"`
	MainClass  string   `json:"mainClass,omitempty"`
	MainSource string   `json:"mainSource,omitempty"`
	Failure    string   `json:"failure,omitempty"`
}

func (s *Session) printPlan(plan submitter.Plan) error {
	shown := show(plan)
	if s.flags.JSON {
		return command.PrintJSON(s.stdout, shown)
	}
	w := newTable(s.stdout)
	shown.print(w)
	return w.Flush()
}

func show(plan submitter.Plan) shownPlan {
	shown := shownPlan{Splits: plan.Splits, Settings: map[string]string{}}
	for _, file := range plan.Staged {
		shown.Staged = append(shown.Staged, stagedFile{file.Path, file.IsDir, file.Permission, file.Length, file.Replication})
	}
	masked := plan.Conf.Masked()
	for _, key := range masked.SetKeys() {
		shown.Settings[key] = masked.Get(key)
	}
	if shown.Submission = plan.Submission; shown.Submission != nil {
		shown.Launch = judge(plan.Conf, shown.Submission.Master) // before masking: a shell takes <redacted> for a redirection
		shown.Submission.Master = shown.Submission.Master.Masked(plan.Conf)
	}
	return shown
}

// PrintSubmission shows what a dry run would send to the ResourceManager, without secrets.
func PrintSubmission(w io.Writer, site *conf.Conf, s yarn.Submission, asJSON bool) error {
	if s.Master = s.Master.Masked(site); asJSON {
		return command.PrintJSON(w, map[string]any{"submission": s})
	}
	table := newTable(w)
	printSubmission(table, &s)
	return table.Flush()
}

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func judge(site *conf.Conf, master yarn.LaunchContext) *shownLaunch {
	verdict := launch.NewNode(launch.Described(), site).Judge(launch.Container{
		Commands: master.Commands, Environment: master.Environment, WorkDir: "/yarn/container", LogDir: "/yarn/logs",
	})
	mask := inspect.Masker(site, master)
	shown := &shownLaunch{Script: mask(verdict.Script.String())}
	if java := verdict.Java; java != nil {
		shown.MainClass, shown.MainSource = mask(java.MainClass), mask(java.MainSource)
		for _, entry := range java.ClassPath.Entries {
			shown.ClassPath = append(shown.ClassPath, mask(entry))
		}
	}
	if verdict.Failure != nil {
		shown.Failure = mask(strings.TrimSpace(verdict.Failure.Message))
	}
	return shown
}

func (p shownPlan) print(w io.Writer) {
	fmt.Fprintf(w, "Splits: %d\n", len(p.Splits))
	for _, split := range p.Splits {
		row(w, split.String(), strings.Join(split.Hosts, ","))
	}
	fmt.Fprintln(w, "\nSettings that are not Hadoop's defaults:")
	printMap(w, p.Settings)
	if p.Submission == nil {
		fmt.Fprintln(w, "\nA local job stages nothing and has no launch context.")
		return
	}
	fmt.Fprintln(w, "\nStaged files:")
	for _, file := range p.Staged {
		kind := map[bool]string{true: "d", false: "-"}[file.IsDir]
		row(w, kind+file.Permission.String(), strconv.FormatInt(file.Length, 10), file.Path.String())
	}
	fmt.Fprintln(w)
	printSubmission(w, p.Submission)
	p.Launch.print(w)
}

func printSubmission(w io.Writer, s *yarn.Submission) {
	fmt.Fprintln(w, "Application:")
	row(w, "name", s.Name)
	row(w, "queue", s.Queue)
	row(w, "master", s.Resource.String())
	row(w, "attempts", strconv.Itoa(int(s.MaxAttempts)))
	row(w, "command", strings.Join(s.Master.Commands, " "))
	fmt.Fprintln(w, "\nEnvironment:")
	printMap(w, s.Master.Environment)
	fmt.Fprintln(w, "\nResources:")
	for _, name := range slices.Sorted(maps.Keys(s.Master.Resources)) {
		r := s.Master.Resources[name]
		row(w, name, string(r.Type), string(r.Visibility), r.URL.String())
	}
}

func (l *shownLaunch) print(w io.Writer) {
	fmt.Fprintf(w, "\nLaunch script on a Linux node with Hadoop in %s:\n", launch.DescribedHadoop)
	for line := range strings.Lines(l.Script) {
		row(w, strings.TrimSuffix(line, "\n"))
	}
	fmt.Fprintln(w, "\nClass path there:")
	for _, entry := range l.ClassPath {
		row(w, entry)
	}
	if l.MainSource != "" {
		fmt.Fprintf(w, "\nThe main class %s comes from %s\n", l.MainClass, l.MainSource)
	}
	if l.Failure != "" {
		fmt.Fprintln(w, "\nSuch a node would fail the launch:")
		row(w, l.Failure)
	}
}

func printMap(w io.Writer, values map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		row(w, key+"="+values[key])
	}
}

func row(w io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = command.Printable(cell)
	}
	fmt.Fprintln(w, " ", strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}
