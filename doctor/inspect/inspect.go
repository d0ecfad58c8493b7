// Package inspect shows what was submitted under an application's id, and what differs between two submissions. An
// emulator records all of it, whichever client sent it. Of a real cluster there is only what it still holds.
package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Report is one submission. It holds no secret that is known by its name.
type Report struct {
	ID yarn.ApplicationID `json:"id"`
	// Application is nil if the ResourceManager never took it, or has forgotten it.
	Application *yarn.ApplicationReport `json:"application,omitempty"`
	// Submission is nil if it never arrived, and on a real cluster.
	Submission *yarn.Submission `json:"submission,omitempty"`
	// Refusal is the error with which the ResourceManager answered, if it did.
	Refusal  string `json:"refusal,omitempty"`
	Timeline []Step `json:"timeline"`

	Staged []fs.Status       `json:"staged"`
	Splits []mapreduce.Split `json:"splits,omitempty"`
	// Settings are those in a MapReduce job's job.xml that are not Hadoop's defaults, as they were written.
	Settings map[string]string `json:"settings,omitempty"`
	// Launch is that of the latest master that was localized.
	Launch *Launch `json:"launch,omitempty"`
	// Missing says what could not be shown, and why.
	Missing []string `json:"missing,omitempty"`
}

// Step is a call, or something that the cluster did.
type Step struct {
	Time    time.Time `json:"time"`
	Service string    `json:"service"`
	Name    string    `json:"name"`
	Detail  string    `json:"detail,omitempty"`
	Count   int       `json:"count"` // of like calls, of which this is the first
	Error   string    `json:"error,omitempty"`
	// Failing marks the step at which a submission that failed went wrong.
	Failing bool `json:"failing,omitempty"`
}

// Launch is what a node made of a launch context.
type Launch struct {
	Container yarn.ContainerID `json:"container"`
	Script    string           `json:"script"`
	// Command and Environment are what the script expands to, as far as that can be told without running it.
	Command     []string          `json:"command,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	// ClassPath has the entries as the JVM splits them, and Jars those that exist, with wildcards expanded.
	ClassPath []string `json:"classPath,omitempty"`
	Jars      []string `json:"jars,omitempty"`
	MainClass string   `json:"mainClass,omitempty"`
	// MainSource is the jar or folder that supplies the main class, or empty if none does.
	MainSource string `json:"mainSource,omitempty"`
	Failure    string `json:"failure,omitempty"`
}

// AddJob takes the splits and the settings from a MapReduce job's staged files, given by name.
func (r *Report) AddJob(files map[string][]byte) {
	if data, ok := files[mapreduce.SplitFile]; ok {
		var err error
		if r.Splits, err = mapreduce.ParseSplits(data, files[mapreduce.SplitMetaFile]); err != nil {
			r.Missing = append(r.Missing, "the splits: "+err.Error())
		}
	}
	data, ok := files[mapreduce.ConfFile]
	if !ok {
		return
	}
	job, defaults := conf.New(), conf.New()
	if err := job.AddXML(mapreduce.ConfFile, data); err != nil {
		r.Missing = append(r.Missing, "the job's settings: "+err.Error())
		return
	}
	r.Settings = map[string]string{}
	masked := job.Masked()
	for _, key := range job.SetKeys() {
		value, _ := job.Raw(key)
		if usual, known := defaults.Raw(key); !known || value != usual {
			r.Settings[key], _ = masked.Raw(key)
		}
	}
}

// JobFiles names the files that AddJob reads.
func JobFiles() []string {
	return []string{mapreduce.ConfFile, mapreduce.SplitFile, mapreduce.SplitMetaFile}
}

// Masker returns a function that hides passwords in a text, and the values of the launch's secret variables wherever
// they have been expanded to.
func Masker(site *conf.Conf, launch yarn.LaunchContext) func(string) string {
	const shortest = 4 // a shorter value would be found everywhere
	var secrets, pairs []string
	for name, shown := range launch.Masked(site).Environment {
		if value := launch.Environment[name]; shown == conf.Redacted && len(value) >= shortest {
			secrets = append(secrets, value)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		pairs = append(pairs, secret, conf.Redacted)
	}
	known := strings.NewReplacer(pairs...)
	return func(text string) string { return conf.MaskText(known.Replace(text)) }
}

// Mask hides the secrets in every text of the report, changing nothing that it shares with another.
func (r *Report) Mask(site *conf.Conf) {
	mask := conf.MaskText
	if r.Submission != nil {
		mask, r.Submission = Masker(site, r.Submission.Master), new(*r.Submission)
		r.Submission.Master = maskLaunch(site, r.Submission.Master, mask)
	}
	if r.Application != nil {
		r.Application = new(*r.Application)
		r.Application.Diagnostics = mask(r.Application.Diagnostics)
	}
	r.Refusal, r.Settings, r.Timeline = mask(r.Refusal), maps.Clone(r.Settings), slices.Clone(r.Timeline)
	for key, value := range r.Settings {
		r.Settings[key] = mask(value)
	}
	for i, step := range r.Timeline {
		r.Timeline[i].Detail, r.Timeline[i].Error = mask(step.Detail), mask(step.Error)
	}
	if r.Launch != nil {
		l := *r.Launch
		expanded := maskLaunch(site, yarn.LaunchContext{Commands: l.Command, Environment: l.Environment}, mask)
		l.Command, l.Environment, l.Script, l.Failure = expanded.Commands, expanded.Environment, mask(l.Script), mask(l.Failure)
		r.Launch = &l
	}
}

func maskLaunch(site *conf.Conf, launch yarn.LaunchContext, mask func(string) string) yarn.LaunchContext {
	launch = launch.Masked(site)
	for i, part := range launch.Commands {
		if launch.Commands[i] = mask(part); i > 0 && strings.HasPrefix(launch.Commands[i-1], "-") && site.IsSecret(launch.Commands[i-1]) &&
			!strings.Contains(launch.Commands[i-1], "=") {
			launch.Commands[i] = conf.Redacted // the word after an option such as --password
		}
	}
	for name := range maps.Keys(launch.Environment) {
		launch.Environment[name] = mask(launch.Environment[name])
	}
	return launch
}

// AddAttempts puts the application's own story among the calls in the timeline, and marks the step that failed.
func (r *Report) AddAttempts(attempts []yarn.AttemptReport) {
	event := func(at time.Time, name, detail, failure string) {
		r.Timeline = append(r.Timeline, Step{Time: at, Service: "YARN", Name: name, Detail: detail, Count: 1, Error: failure})
	}
	for _, attempt := range attempts {
		event(attempt.Started, "attempt started", attempt.ID.String(), "")
		if attempt.State == yarn.AttemptFailed {
			event(attempt.Finished, "attempt failed", attempt.ID.String(), attempt.Diagnostics)
		}
	}
	app := r.Application
	if app != nil && app.State.Ended() {
		var failure string
		if app.FinalStatus != yarn.FinalSucceeded && (app.State != yarn.StateFailed || len(attempts) == 0) {
			failure = cmp.Or(app.Diagnostics, "no reason was given")
		}
		r.Timeline = slices.DeleteFunc(r.Timeline, func(step Step) bool { return step.Service != "YARN" && step.Time.After(app.Finished) })
		event(latest(r.Timeline, app.Finished), "application ended", string(app.State)+", final status "+string(app.FinalStatus), failure)
	}
	slices.SortStableFunc(r.Timeline, func(a, b Step) int { return a.Time.Compare(b.Time) })
	if app != nil && (!app.State.Ended() || app.FinalStatus == yarn.FinalSucceeded) {
		return
	}
	for i, step := range slices.Backward(r.Timeline) {
		if step.Error != "" {
			r.Timeline[i].Failing = true
			return
		}
	}
}

func latest(steps []Step, t time.Time) time.Time {
	for _, step := range steps {
		if step.Time.After(t) {
			t = step.Time
		}
	}
	return t
}
