// Package janitor removes from HDFS what applications leave there when they end: aggregated logs, history files, and
// staging folders that nobody cleaned. Hadoop keeps most of that for ever, but on disks that someone looks after.
package janitor

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/clock"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/logformat"
)

const (
	// limitKey is for how many of the latest applications the files are kept.
	limitKey     = "bobbin.hdfs.kept-applications"
	defaultLimit = 1000
)

// Janitor works on the namespace itself, so that no fault fires and no call is recorded. It is safe for concurrent use.
type Janitor struct {
	env    *env.Env
	hdfs   *hdfs.HDFS
	limit  int
	logAge time.Duration // negative for no limit

	mu      sync.Mutex
	ended   []leftovers // oldest first
	expired int         // how many of them have lost their logs
	timer   *clock.Timer
}

type leftovers struct {
	ended   time.Time
	logs    string // empty if they are not in HDFS
	staging []string
	history string // how the paths of its history files start; empty if it has none in HDFS
}

// New reads the limits. The default grows with the number that the ResourceManager or the history is set to keep.
func New(e *env.Env, files *hdfs.HDFS) (*Janitor, error) {
	r := e.Conf.Reader()
	known := defaultLimit
	for _, key := range []string{"yarn.resourcemanager.max-completed-applications", "mapreduce.jobhistory.joblist.cache.size"} {
		if e.Conf.IsSet(key) {
			known = max(known, r.Int(key, 0))
		}
	}
	j := &Janitor{
		env: e, hdfs: files,
		limit:  r.Int(limitKey, known),
		logAge: r.DurationIn("yarn.log-aggregation.retain-seconds", time.Second, -1),
	}
	if j.limit <= 0 {
		r.Reject(limitKey, errors.New("expected a number above 0"))
	}
	return j, r.Err()
}

// Ended takes note of an application, and removes the files of the oldest past the limit.
func (j *Janitor) Ended(app env.Submission) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ended = append(j.ended, leftovers{j.env.Clock.Now(), j.logFolder(app), stagingFolders(app), j.historyFiles(app)})
	if len(j.ended) > j.limit {
		j.removeLogs(j.ended[0].logs)
		j.removeHistory(j.ended[0].history)
		for _, dir := range j.ended[0].staging {
			j.remove(dir)
		}
		j.ended, j.expired = j.ended[1:], max(j.expired-1, 0)
	}
	if j.timer == nil && j.logAge >= 0 {
		j.timer = j.env.Clock.AfterFunc(j.logAge, j.expireLogs)
	}
}

// expireLogs does the work of AggregatedLogDeletionService.
func (j *Janitor) expireLogs() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stopTimer()
	for ; j.expired < len(j.ended); j.expired++ {
		next := j.ended[j.expired]
		if left := j.logAge - j.env.Clock.Now().Sub(next.ended); left > 0 {
			j.timer = j.env.Clock.AfterFunc(left, j.expireLogs)
			return
		}
		j.removeLogs(next.logs)
	}
}

func (j *Janitor) stopTimer() {
	if j.timer != nil {
		j.timer.Stop()
		j.timer = nil
	}
}

// Reset forgets all applications, and leaves no timer running.
func (j *Janitor) Reset() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stopTimer()
	j.ended, j.expired = nil, 0
}

func (j *Janitor) logFolder(app env.Submission) string {
	root, err := fs.ParsePath(logformat.Root(j.env.Conf.Get))
	if err != nil || root.Scheme == "file" {
		return ""
	}
	folders, _ := logformat.Folders(j.env.Conf.Get, app.User, app.ID.String(), app.ID.Number)
	return root.Join(folders...).Path
}

func (j *Janitor) historyFiles(app env.Submission) string {
	root, err := fs.ParsePath(j.env.Conf.Get("mapreduce.jobhistory.intermediate-done-dir"))
	if err != nil || root.Scheme == "file" || app.Type != "MAPREDUCE" {
		return ""
	}
	return root.Join(app.User, mrjob.ID(app.ID).String()).Path
}

// stagingFolders takes only those that MapReduce, Flink and Spark would have removed themselves, by their exact names.
func stagingFolders(app env.Submission) (folders []string) {
	id := app.ID.String()
	names := []string{"/.staging/" + mrjob.ID(app.ID).String(), "/.flink/" + id, "/.sparkStaging/" + id}
	for _, resource := range app.Master.Resources {
		for _, name := range names {
			if above, _, found := strings.Cut(resource.URL.Path, name+"/"); found && !slices.Contains(folders, above+name) {
				folders = append(folders, above+name)
			}
		}
	}
	return folders
}

func (j *Janitor) removeLogs(dir string) {
	if dir != "" {
		j.remove(dir)
		_, _ = j.hdfs.Namespace.Delete(j.hdfs.User(j.env.User), path.Dir(dir), false) // its bucket, unless that holds more
	}
}

// removeHistory takes JOB-….jhist, JOB.summary and JOB_conf.xml.
func (j *Janitor) removeHistory(start string) {
	dir, job := path.Split(start)
	if dir == "" {
		return
	}
	j.remove(start + ".summary")
	j.remove(start + "_conf.xml")
	if page, _ := j.hdfs.Namespace.List(j.hdfs.User(j.env.User), dir, job+"-", false); page != nil {
		for _, entry := range page.Entries {
			if strings.HasPrefix(entry.Name, job+"-") {
				j.remove(dir + entry.Name)
			}
		}
	}
}

func (j *Janitor) remove(dir string) {
	if _, err := j.hdfs.Namespace.Delete(j.hdfs.User(j.env.User), dir, true); err != nil {
		j.env.Log.Warn("files not removed", "folder", dir, "error", err)
	}
}
