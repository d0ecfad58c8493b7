// Package history is the job history server. The built-in master hands it its jobs; those of a real MRAppMaster it
// reads from the .jhist files that the master leaves on HDFS.
package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
)

const (
	dirKey       = "mapreduce.jobhistory.intermediate-done-dir"
	confSuffix   = "_conf.xml"
	limitKey     = "mapreduce.jobhistory.joblist.cache.size"
	defaultLimit = 1000 // as many as the ResourceManager keeps
	maxFileSize  = 256 << 20
)

// Server keeps the latest jobs.
type Server struct {
	service mrjob.Service
	env     *env.Env
	limit   int
	maxAge  time.Duration

	sharedFolder sync.Mutex // held while it is made, so that no other user finds it before it is open to all

	mu   sync.Mutex
	jobs []*mrjob.Job // in the order of their finish times
}

// New makes a server that knows no job yet.
func New(e *env.Env) (*Server, error) {
	settings := e.Conf.Reader()
	s := &Server{env: e, limit: defaultLimit, maxAge: settings.Duration("mapreduce.jobhistory.max-age-ms", 0)}
	if e.Conf.IsSet(limitKey) {
		s.limit = max(1, settings.Int(limitKey, defaultLimit))
	}
	s.service = mrjob.Service{Env: e, Find: s.Find}
	return s, settings.Err()
}

// URL is where a finished job is tracked.
func (s *Server) URL(id mapreduce.JobID) string {
	return fmt.Sprintf("http://%s/jobhistory/job/%s", s.env.Address(env.HistoryWeb), id)
}

// Add keeps a job that has ended, and forgets the oldest past the limit. Of a built-in master's job nothing is left then.
func (s *Server) Add(ctx context.Context, job *mrjob.Job) {
	oldest := s.insert(job)
	if oldest == nil || oldest.HistoryFile != "" || !strings.HasSuffix(oldest.JobFile, confSuffix) {
		return
	}
	path, _ := fs.ParsePath(oldest.JobFile)
	if files, err := s.env.Files(s.env.Site(), oldest.User); err == nil {
		defer files.Close()
		_ = files.Delete(ctx, path, false) // only space is at stake
	}
}

func (s *Server) insert(job *mrjob.Job) (dropped *mrjob.Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = slices.DeleteFunc(s.jobs, func(kept *mrjob.Job) bool { return kept.ID == job.ID })
	at, _ := slices.BinarySearchFunc(s.jobs, job, func(a, b *mrjob.Job) int { return a.FinishTime.Compare(b.FinishTime) })
	if s.jobs = slices.Insert(s.jobs, at, job); len(s.jobs) > s.limit {
		dropped = s.jobs[0]
		s.jobs = slices.Delete(s.jobs, 0, 1)
	}
	return dropped
}

// Reset forgets all jobs.
func (s *Server) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = nil
}

func (s *Server) expired(job *mrjob.Job) bool {
	return s.env.Clock.Now().Sub(job.FinishTime) > s.maxAge
}

func (s *Server) kept() []*mrjob.Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.jobs), s.expired)
}

// lookUp starts at the latest job, which is as a rule the one that is asked for.
func (s *Server) lookUp(id mapreduce.JobID) *mrjob.Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, job := range slices.Backward(s.jobs) {
		if job.ID == id {
			return job
		}
	}
	return nil
}

// Find returns nil for a job that is not known.
func (s *Server) Find(ctx context.Context, id mapreduce.JobID) (*mrjob.Job, error) {
	if job := s.lookUp(id); job != nil && !s.expired(job) {
		return job, nil
	}
	var found *mrjob.Job
	err := s.eachFile(ctx, id.String(), func(files *fs.Client, file fs.Status) (err error) {
		found, err = s.load(ctx, files, file)
		return err
	})
	if err != nil || found == nil || s.expired(found) {
		return nil, err
	}
	return found, nil
}

// list leaves out a job whose file is broken; asking for that job says why.
func (s *Server) list(ctx context.Context) ([]*mrjob.Job, error) {
	known := map[string]bool{}
	for _, job := range s.kept() {
		known[job.HistoryFile] = true
	}
	err := s.eachFile(ctx, "job_*", func(files *fs.Client, file fs.Status) error {
		if !known[file.Path.String()] {
			if _, err := s.load(ctx, files, file); err != nil {
				s.env.Log.Warn("unreadable job history", "error", err)
			}
		}
		return ctx.Err()
	})
	return s.kept(), err
}

// eachFile visits the history files of the jobs whose ids match a glob. Masters put them in a folder for each user.
func (s *Server) eachFile(ctx context.Context, idPattern string, visit func(*fs.Client, fs.Status) error) error {
	site := s.env.Site()
	dir, err := fs.ParsePath(site.Get(dirKey))
	if err != nil {
		return err
	}
	files, err := s.env.Files(site, s.env.User)
	if err != nil {
		return err
	}
	defer files.Close()
	found, err := files.Glob(ctx, dir.Join("*", idPattern+"-*.jhist"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for _, file := range found {
		if err := visit(files, file); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) load(ctx context.Context, files *fs.Client, file fs.Status) (*mrjob.Job, error) {
	if file.Length > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", file.Path, maxFileSize>>20)
	}
	data, err := files.ReadFile(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	job, err := parseHistory(data)
	if err != nil {
		return nil, fmt.Errorf("Could not load history file %s: %w", file.Path, err)
	}
	id, _, _ := strings.Cut(file.Path.Name(), "-")
	confFile := file.Path.Parent().Join(id + confSuffix)
	settings, err := readConf(ctx, files, confFile)
	if err != nil {
		return nil, err
	}
	job.ACLs = mrjob.ReadACLs(settings)
	job.HistoryFile, job.JobFile, job.TrackingURL = file.Path.String(), confFile.String(), s.URL(job.ID)
	s.Add(ctx, job)
	return job, nil
}

// Protocols is the server's RPC.
func (s *Server) Protocols() []ipc.Protocol {
	methods := s.service.Methods()
	methods["getJobReport"] = ipc.Handle(s.getJobReport)
	for _, name := range []string{"killJob", "killTask", "killTaskAttempt", "failTaskAttempt"} {
		methods[name] = mrjob.Refuse("Invalid operation on completed job")
	}
	methods["getDelegationToken"] = mrjob.Refuse("Delegation Token can be issued only with kerberos authentication")
	methods["renewDelegationToken"] = mrjob.Refuse("Delegation Token can be renewed only with kerberos authentication")
	methods["cancelDelegationToken"] = mrjob.Refuse("Delegation Token can be cancelled only with kerberos authentication")
	return []ipc.Protocol{{Name: "org.apache.hadoop.mapreduce.v2.api.HSClientProtocolPB", Methods: methods}}
}

// getJobReport answers for an unknown job with no report, which is how clients learn that there is no such job.
func (s *Server) getJobReport(ctx context.Context, call *ipc.Call, request *mrpb.JobRequest) (*mrpb.JobResponse, error) {
	if job, err := s.Find(ctx, mrjob.JobIDFrom(request.GetJob())); job == nil {
		return nil, err
	}
	return s.service.GetJobReport(ctx, call, request)
}
