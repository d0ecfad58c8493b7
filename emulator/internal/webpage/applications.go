package webpage

import (
	"context"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/applogs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

const (
	maxListed   = 200
	maxLogs     = 100
	maxShown    = 64 << 10 // of a log or a file
	logPatience = 10 * time.Second
)

type applicationList struct {
	Applications []yarn.ApplicationReport // newest first
	Total        int
	Nodes        yarn.ClusterMetrics
	Root         yarn.QueueInfo
}

// applications also lists, as REFUSED, the submissions that never became one.
func (s Site) applications(*http.Request) (view, error) {
	var list applicationList
	s.ResourceManager.Do(func(core *scheduler.Scheduler) {
		root, _ := core.Queue("root")
		list = applicationList{Applications: core.Applications(s.Env.User, scheduler.Filter{}), Nodes: core.Metrics(), Root: root.QueueInfo}
	})
	for _, sent := range s.ResourceManager.Refused() {
		list.Applications = append(list.Applications, yarn.ApplicationReport{
			ID: sent.ID, Name: sent.Name, Type: sent.Type, User: sent.User, Queue: sent.Queue, Submitted: sent.Received, State: "REFUSED",
		})
	}
	slices.SortStableFunc(list.Applications, func(a, b yarn.ApplicationReport) int { return b.Submitted.Compare(a.Submitted) })
	list.Total = len(list.Applications)
	list.Applications = list.Applications[:min(list.Total, maxListed)]
	return list, nil
}

type applicationPage struct {
	inspect.Report
	Live     bool
	Rows     [][]inspect.Step
	Findings doctor.Findings
	Counters mapreduce.Counters
}

func (s Site) application(r *http.Request) (view, error) {
	id, err := yarn.ParseApplicationID(mux.Vars(r)["id"])
	if err != nil {
		return nil, err
	}
	report, err := s.Recorder.Report(id)
	if err != nil {
		return nil, err
	}
	app := report.Application
	shown := applicationPage{Report: report, Live: app != nil && !app.State.Ended(), Rows: fold(report.Timeline)}
	for _, finding := range s.findings(r.Context(), report) {
		if !slices.ContainsFunc(shown.Findings, func(likelier doctor.Finding) bool { return likelier.ID == finding.ID }) {
			shown.Findings = append(shown.Findings, finding)
		}
	}
	if app != nil && app.State.Ended() && app.Type == "MAPREDUCE" {
		if job, _ := s.History.Find(r.Context(), mrjob.ID(id)); job != nil {
			job.RLock()
			defer job.RUnlock()
			shown.Counters = job.Counters()
		}
	}
	return shown, nil
}

// fold gives each step a row, but for calls to HDFS that went well one after another, which share one.
func fold(steps []inspect.Step) (rows [][]inspect.Step) {
	routine := func(step inspect.Step) bool {
		return step.Error == "" && (step.Service == "NameNode" || step.Service == "WebHDFS")
	}
	for i, step := range steps {
		if i == 0 || !routine(step) || !routine(steps[i-1]) {
			rows = append(rows, nil)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], step)
	}
	return rows
}

func (s Site) findings(ctx context.Context, report inspect.Report) doctor.Findings {
	app := report.Application
	if app == nil {
		found := doctor.Text("the ResourceManager's answer", report.Refusal)
		for _, step := range report.Timeline {
			if step.Failing {
				found = doctor.Merge(found, doctor.Text(step.Name, step.Error))
			}
		}
		return found
	}
	if app.FinalStatus == yarn.FinalSucceeded {
		return nil
	}
	found := doctor.Text("the diagnostics", app.Diagnostics)
	if app.State.Ended() && app.Attempt.Number > 0 {
		for _, log := range s.readLogs(ctx, report.ID).Logs {
			found = doctor.Merge(found, doctor.Text(log.Container.String()+"/"+log.Name, log.Text))
		}
	}
	return found
}

type logsPage struct {
	ID      yarn.ApplicationID
	Logs    []shownLog
	Omitted int
	Problem error
}

type shownLog struct {
	applogs.Log
	Text string
	Cut  bool
}

func (s Site) logs(r *http.Request) (view, error) {
	id, err := yarn.ParseApplicationID(mux.Vars(r)["id"])
	if err != nil {
		return nil, err
	}
	return s.readLogs(r.Context(), id), nil
}

func (s Site) readLogs(ctx context.Context, id yarn.ApplicationID) logsPage {
	ctx, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	sent, _ := s.ResourceManager.Submission(id)
	shown, mask, wanted := logsPage{ID: id}, inspect.Masker(s.Env.Conf, sent.Master), 0
	query := applogs.Query{Application: id, Bytes: -maxShown, User: s.Env.User, Dial: s.Env.Network.Dial, Want: func(log applogs.Log) bool {
		if log.Size > 0 {
			wanted++
		}
		return log.Size > 0 && wanted <= maxLogs
	}}
	shown.Problem = applogs.Read(ctx, s.Env.Site(), query, func(log applogs.Log, content io.Reader) error {
		text, err := io.ReadAll(content)
		shown.Logs = append(shown.Logs, shownLog{log, mask(string(text)), log.Size > maxShown})
		return err
	})
	shown.Omitted = max(0, wanted-maxLogs)
	return shown
}
