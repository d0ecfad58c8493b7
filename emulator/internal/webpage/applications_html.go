package webpage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

func (l applicationList) write(d *document) {
	d.begin("Applications")
	d.add(`<h1>Applications</h1><div id="applications" data-live>`)
	d.add(`<p class="quiet">Nodes running: {}. Memory in use: {} of {} MB.</p>`,
		l.Nodes.Active, l.Root.Statistics.Allocated.MemoryMB, l.Root.Limits.Guaranteed.MemoryMB)
	if len(l.Applications) == 0 {
		d.add(`<p>Nothing has been submitted yet. Applications appear here as they arrive.</p></div>`)
		return
	}
	d.add(`<table><thead><tr><th>Application<th>Name<th>State<th>Progress<th>Type<th>User<th>Queue<th>Submitted</thead>`)
	for _, app := range l.Applications {
		d.add(`<tr><td class="code"><a href="/cluster/app/{}">{}</a><td>{}<td>`, app.ID, app.ID, app.Name)
		d.state(app)
		d.add(`<td class="number">{}%<td>{}<td>{}<td>{}<td>{}`,
			int(100*app.Progress), app.Type, app.User, app.Queue, app.Submitted.Format(time.TimeOnly))
	}
	d.add(`</table>`)
	d.addIf(l.Total > len(l.Applications), `<p class="quiet">These are the latest of {}.</p>`, l.Total)
	d.add(`</div>`)
}

// state is the one word for an application: FINISHED alone would pass for a success.
func (d *document) state(app yarn.ApplicationReport) {
	word := string(app.State)
	if app.State == yarn.StateFinished {
		word = string(app.FinalStatus)
	}
	d.add(`<span class="state {}">{}</span>`, word, word)
}

func (p applicationPage) write(d *document) {
	d.begin(p.ID)
	d.add(`<div id="story"`)
	d.addIf(p.Live, ` data-live`)
	d.add(`>`)
	p.heading(d)
	for _, finding := range p.Findings {
		d.finding(finding)
	}
	p.timeline(d)
	d.addIf(p.Refusal != "", `<h2>Refusal</h2><pre>{}</pre>`, p.Refusal)
	if app := p.Application; app != nil && app.Diagnostics != "" {
		d.add(`<h2>Diagnostics</h2><pre>{}</pre>`, app.Diagnostics)
	}
	d.add(`</div>`)
	p.counters(d)
	p.launchContext(d)
	p.staging(d)
	p.launch(d)
	for _, missing := range p.Missing {
		d.add(`<p class="quiet">Not shown: {}</p>`, missing)
	}
}

func (p applicationPage) heading(d *document) {
	switch app := p.Application; {
	case app != nil:
		d.add(`<h1>{} `, app.Name)
		d.state(*app)
		d.add(`</h1><p class="quiet"><span class="code">{}</span> · {} · {} · {} · {}% · <a href="/cluster/app/{}/logs">Logs</a>`,
			app.ID, app.Type, app.User, app.Queue, int(100*app.Progress), app.ID)
		d.addIf(app.State == yarn.StateRunning, ` · <a href="/proxy/{}/">The master's page</a>`, app.ID)
		d.add(`</p>`)
	case p.Submission != nil:
		d.add(`<h1>{} <span class="state REFUSED">REFUSED</span></h1><p class="quiet code">{}</p>`, p.Submission.Name, p.ID)
	default:
		d.add(`<h1>Not submitted</h1><p class="quiet code">{}</p>`, p.ID)
	}
}

func (d *document) finding(f doctor.Finding) {
	d.add(`<section class="finding {}"><h2>{} <small>{}: {}</small></h2>`, f.Severity, f.Cause, f.Severity, f.ID)
	for _, evidence := range f.Evidence {
		d.add(`<p class="code quiet">{}`, evidence.Source)
		d.addIf(evidence.Line != 0, `:{}`, evidence.Line)
		d.add(` {} {}</p>`, evidence.Key, evidence.Text)
	}
	d.add(`<p>{}</p>`, f.Cure)
	for _, setting := range f.Settings {
		d.add(`<pre>{}</pre>`, setting)
	}
	for _, command := range f.Commands {
		d.add(`<pre>{}</pre>`, command)
	}
	d.add(`</section>`)
}

func (p applicationPage) timeline(d *document) {
	d.add(`<h2>Timeline</h2><table class="timeline"><thead><tr><th>Time<th>Where<th>What<th>Detail</thead>`)
	for _, row := range p.Rows {
		first := row[0]
		d.add(`<tr`)
		d.addIf(first.Failing, ` class="failing"`)
		d.add(`><td class="number">+{}<td>{}`, first.Time.Sub(p.Timeline[0].Time).Round(time.Millisecond), first.Service)
		if len(row) == 1 {
			d.step(first)
			continue
		}
		d.add(`<td colspan="2"><details><summary>{} calls</summary><pre>`, len(row))
		for _, step := range row {
			d.call(step)
			d.add(" {}\n", step.Detail)
		}
		d.add(`</pre></details>`)
	}
	d.add(`</table>`)
}

func (d *document) step(step inspect.Step) {
	d.add(`<td>`)
	d.call(step)
	d.add(`<td><span class="code">{}</span>`, step.Detail)
	d.addIf(step.Failing, ` <b>← failed here</b>`)
	firstLine, _, _ := strings.Cut(step.Error, "\n")
	d.addIf(step.Error != "", `<p class="error">{}</p>`, firstLine)
}

func (d *document) call(step inspect.Step) {
	d.add(`{}`, step.Name)
	d.addIf(step.Count > 1, ` ×{}`, step.Count)
}

func (p applicationPage) counters(d *document) {
	if len(p.Counters) == 0 {
		return
	}
	d.add(`<details open><summary>Counters</summary><table>`)
	for _, group := range p.Counters {
		d.add(`<tr><th colspan="2" scope="rowgroup">{}`, group.DisplayName)
		for _, counter := range group.Counters {
			d.add(`<tr><td>{}<td class="number">{}`, counter.DisplayName, counter.Value)
		}
	}
	d.add(`</table></details>`)
}

func (p applicationPage) launchContext(d *document) {
	sent := p.Submission
	if sent == nil {
		return
	}
	d.add(`<details><summary>Launch context</summary><p>Queue {}, master {}</p><pre>{}</pre>`,
		sent.Queue, sent.Resource, strings.Join(sent.Master.Commands, " "))
	d.variables(sent.Master.Environment)
	d.add(`<table class="code">`)
	for _, name := range slices.Sorted(maps.Keys(sent.Master.Resources)) {
		r := sent.Master.Resources[name]
		d.add(`<tr><th scope="row">{}<td>{}<td>{}<td>{}`, name, r.Type, r.Visibility, r.URL)
	}
	d.add(`</table></details>`)
}

func (d *document) variables(values map[string]string) {
	d.add(`<table class="code">`)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		d.add(`<tr><th scope="row">{}<td>{}`, name, values[name])
	}
	d.add(`</table>`)
}

func (p applicationPage) staging(d *document) {
	if len(p.Staged) > 0 {
		d.add(`<details><summary>Staged files</summary><table class="code">`)
		for _, file := range p.Staged {
			kind := "-"
			if file.IsDir {
				kind = "d"
			}
			d.add(`<tr><td>{}{}<td>{}<td class="number">{}<td>{}`, kind, file.Permission, file.Owner, file.Length, file.Path)
		}
		d.add(`</table></details>`)
	}
	if len(p.Splits) > 0 {
		d.add(`<details><summary>Splits</summary><pre>`)
		for _, split := range p.Splits {
			d.add("{}\n", split)
		}
		d.add(`</pre></details>`)
	}
	if len(p.Settings) > 0 {
		d.add(`<details><summary>Settings that are not Hadoop's defaults</summary>`)
		d.variables(p.Settings)
		d.add(`</details>`)
	}
}

func (p applicationPage) launch(d *document) {
	launch := p.Launch
	if launch == nil {
		return
	}
	d.add(`<details><summary>Launch script and class path</summary><pre>{}</pre>`, launch.Script)
	d.addIf(launch.MainClass != "", `<p>The main class {} comes from {}:</p><pre>{}</pre>`,
		launch.MainClass, cmp.Or(launch.MainSource, "no entry of this class path"), strings.Join(launch.ClassPath, "\n"))
	d.add(`</details>`)
}

func (p logsPage) write(d *document) {
	d.begin("Logs")
	d.add(`<h1>Logs of <a href="/cluster/app/{}">{}</a></h1>`, p.ID, p.ID)
	d.addIf(p.Problem != nil, `<p class="error">{}</p>`, p.Problem)
	for _, log := range p.Logs {
		d.add(`<details`)
		d.addIf(log.Name == "stderr" || log.Name == "stdout" || log.Name == "prelaunch.err", ` open`)
		d.add(`><summary>{} <small>{}, {} bytes`, log.Name, log.Container, log.Size)
		d.addIf(log.Cut, `, of which the last 64 KB`)
		d.add(`</small></summary><pre>{}</pre></details>`, log.Text)
	}
	d.addIf(len(p.Logs) == 0, `<p>No container has written a log.</p>`)
	d.addIf(p.Omitted > 0, `<p class="quiet">There are {} more. <span class="code">bobbin yarn logs</span> prints them all.</p>`, p.Omitted)
}
