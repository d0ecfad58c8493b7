package mrmaster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/limit"
	"github.com/bobbin/bobbin/internal/mrlaunch"
	"github.com/bobbin/bobbin/internal/web"
	"github.com/bobbin/bobbin/localrunner"
)

const yarnRuntime exception.Class = "org.apache.hadoop.yarn.exceptions.YarnRuntimeException"

// staged is a job as its master finds it.
type staged struct {
	id      mapreduce.JobID
	conf    *conf.Conf
	jobXML  []byte
	files   *fs.Client
	dir     fs.Path
	splits  []mapreduce.Split
	reduces int
	uber    bool
	tasks   map[mrlaunch.Task]taskLaunch
	// initErr fails the job once its master has registered.
	initErr error
}

// readStaged gives errors.ErrUnsupported for a job that only the real master can run. Any other error would end that
// master too, before it registers.
func readStaged(ctx context.Context, e *env.Env, launched *env.Launched) (*staged, error) {
	s := &staged{id: mrjob.ID(launched.ID.Attempt.Application), conf: e.Site()}
	err := s.readConf(launched)
	if err != nil {
		return nil, err
	}
	if err := checkSupported(s.conf); err != nil {
		return s.leave(ctx, e, launched.User, err)
	}
	if err := reachScheduler(ctx, e, s.conf); err != nil {
		return nil, err
	}
	if s.files, err = e.Files(s.conf, launched.User); err != nil {
		return nil, err
	}
	s.initErr = s.init(ctx, launched)
	if errors.Is(s.initErr, errors.ErrUnsupported) {
		return s.leave(ctx, e, launched.User, errors.Join(s.initErr, s.files.Close()))
	}
	return s, nil
}

// leave hands a job to the real master, unless it has a file: input or output that a node lacks. Real tasks would find
// that on this machine and succeed, so the job stays here to fail.
func (s *staged) leave(ctx context.Context, e *env.Env, user string, unsupported error) (_ *staged, err error) {
	inputs, _ := mapreduce.InputPaths(s.conf)
	input := slices.IndexFunc(inputs, func(path fs.Path) bool { return path.Scheme == "file" })
	output, _ := fs.ParsePath(s.conf.Get("mapreduce.output.fileoutputformat.outputdir"))
	if e.SharedDisk || input < 0 && output.Scheme != "file" {
		return nil, unsupported
	}
	if s.files, err = e.Files(s.conf, user); err != nil {
		return nil, err
	}
	if output.Scheme == "file" {
		s.initErr = s.files.Mkdirs(ctx, output, 0)
	} else {
		_, s.initErr = s.files.Stat(ctx, inputs[input])
	}
	return s, nil
}

// readConf lays the localized job.xml, if there is one, over the node's site files.
func (s *staged) readConf(launched *env.Launched) error {
	s.conf.SetEnvironment(pairs(launched.Environment))
	// Hand-set values would outlast job.xml, as no site file does.
	s.conf = s.conf.AsFiles()
	data, err := limit.ReadFile(filepath.Join(launched.WorkDir, mapreduce.ConfFile), env.MaxJobXML)
	if err == nil {
		err = s.conf.AddXML(mapreduce.ConfFile, data)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	s.jobXML = data
	// How bobbin's client reached the cluster means nothing to MRAppMaster.
	for _, key := range []string{web.TransportKey, web.CAKey, auth.ProxyUserKey} {
		s.conf.Unset(key)
	}
	s.conf.Set("mapreduce.job.user.name", launched.User)
	s.conf.Set("mapreduce.job.application.attempt.id", strconv.Itoa(int(launched.ID.Attempt.Number)))
	return nil
}

func checkSupported(job *conf.Conf) error {
	for _, key := range []string{"mapreduce.job.end-notification.url", "mapreduce.job.shuffle.provider.services"} {
		if value := job.Get(key); value != "" && value != shuffleService {
			return fmt.Errorf("%s is set: %w", key, errors.ErrUnsupported)
		}
	}
	// A bad value is for the job to fail on.
	if err := localrunner.Check(job); errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// reachScheduler fails at once where MRAppMaster would retry for a quarter of an hour: job.xml carries the client's
// idea of the scheduler's address, even if that is only the default.
func reachScheduler(ctx context.Context, e *env.Env, job *conf.Conf) error {
	const key = "yarn.resourcemanager.scheduler.address"
	own := e.Address(env.SchedulerRPC)
	address, err := ipc.ParseAddress(job.Get(key), "8030")
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	if address == own.String() || job.Reader().Bool("yarn.resourcemanager.ha.enabled", false) {
		return nil
	}
	if _, port, _ := net.SplitHostPort(address); port == strconv.Itoa(own.Port) {
		if conn, err := e.Network.Dial(ctx, "tcp", strings.Replace(address, "0.0.0.0:", "127.0.0.1:", 1)); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("Retrying connect to server: %s. The job's %s is not this cluster's scheduler, %s", address, key, own)
}

// init is JobImpl.InitTransition. The staging folder is computed, whatever the launch's resources point at.
func (s *staged) init(ctx context.Context, launched *env.Launched) error {
	staging, err := mapreduce.StagingDir(s.conf, launched.User)
	if err != nil {
		return err
	}
	s.dir = s.files.Qualify(staging).Join(s.id.String())
	if s.splits, err = mapreduce.ReadSplits(ctx, s.files, s.conf, s.dir); err != nil {
		if exists, statErr := s.files.Exists(ctx, staging); statErr == nil && !exists {
			return noStaging{staging}
		}
		return err
	}
	switch forTasks, err := env.ReadJobXML(ctx, s.files, s.dir.Join(mapreduce.ConfFile)); {
	case err != nil:
		return err
	case !bytes.Equal(forTasks, s.jobXML):
		return fmt.Errorf("the master's job.xml is not the one in %s, which tasks get: %w", s.dir, errors.ErrUnsupported)
	}
	settings := s.conf.Reader()
	reduces := max(0, settings.Int("mapreduce.job.reduces", 0))
	if len(s.splits)+reduces > mrjob.MaxTasks {
		return fmt.Errorf("the job has more than the emulator's limit of %d tasks", mrjob.MaxTasks)
	}
	s.reduces = reduces
	if s.uber = s.isSmall(settings); s.uber {
		s.conf.Set("mapreduce.map.maxattempts", "1")
		s.conf.Set("mapreduce.reduce.maxattempts", "1")
	}
	s.tasks = map[mrlaunch.Task]taskLaunch{}
	for _, kind := range s.kinds() {
		settings.Int(kind.Key("memory.mb"), 0)
		settings.Int(kind.Key("cpu.vcores"), 0)
		if s.tasks[kind], err = s.judgeTask(launched, kind); err != nil {
			return err
		}
	}
	return settings.Err()
}

// noStaging is a user without a staging folder, which MRAppMaster notices before it makes a job.
type noStaging struct{ dir fs.Path }

func (n noStaging) Error() string { return "Staging dir does not exist " + n.dir.String() }

// kinds are those of which the job has tasks.
func (s *staged) kinds() (kinds []mrlaunch.Task) {
	if len(s.splits) > 0 {
		kinds = append(kinds, mrlaunch.Map)
	}
	if s.reduces > 0 {
		kinds = append(kinds, mrlaunch.Reduce)
	}
	return kinds
}

// isSmall is JobImpl.makeUberDecision: whether the tasks run in the master's own container.
func (s *staged) isSmall(settings *conf.Reader) bool {
	if !settings.Bool("mapreduce.job.ubertask.enable", false) {
		return false
	}
	var input int64
	for _, split := range s.splits {
		input += split.Length()
	}
	small := len(s.splits) <= settings.Int("mapreduce.job.ubertask.maxmaps", 0) &&
		s.reduces <= settings.Int("mapreduce.job.ubertask.maxreduces", 0) &&
		input <= settings.Int64("mapreduce.job.ubertask.maxbytes", settings.Bytes("dfs.blocksize", 0))
	for _, kind := range s.kinds() {
		small = small && settings.Int(kind.Key("memory.mb"), 0) <= settings.Int("yarn.app.mapreduce.am.resource.mb", 0) &&
			settings.Int(kind.Key("cpu.vcores"), 0) <= settings.Int("yarn.app.mapreduce.am.resource.cpu-vcores", 0)
	}
	return small
}
