package submitter

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"weak"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

// origin is what a job's configuration gives as the source of the keys that are set on submission.
const origin = "the submitter"

const invalidJobConf exception.Class = "org.apache.hadoop.mapred.InvalidJobConfException"

// ErrSubmitted is the error for a job that the client has submitted before. To run it again, submit a copy.
var ErrSubmitted = errors.New("the job was submitted already")

// Submit starts a job and returns at once. A submission that fails or is interrupted leaves nothing staged and nothing
// running, unless its error is yarn.ErrOutcomeUnknown. An error whose cause is a known one is also a *doctor.Explained.
func (c *Client) Submit(ctx context.Context, job *mapreduce.Job) (*Handle, error) {
	release, err := c.submitted.claim(job)
	if err != nil {
		return nil, err
	}
	s, err := c.prepare(ctx, job, false)
	if err != nil {
		release()
		return nil, doctor.Explain(err, c.site)
	}
	if c.rm == nil {
		return s.startLocally(), nil
	}
	handle, err := s.send(ctx)
	if err != nil && !errors.Is(err, yarn.ErrOutcomeUnknown) {
		release()
	}
	return handle, doctor.Explain(err, s.job)
}

// submission is one job on its way to a cluster.
type submission struct {
	*Client
	job     *conf.Conf
	program mapreduce.Program // nil unless the job is written in Go
	dryRun  bool

	id     mapreduce.JobID
	splits []mapreduce.Split

	folder  *staging.Folder // this and the rest are for YARN only
	context yarn.Submission
}

// prepare does all that comes before a job starts.
func (c *Client) prepare(ctx context.Context, job *mapreduce.Job, dryRun bool) (*submission, error) {
	settings, err := job.Conf(c.site, c.files)
	if err != nil {
		return nil, err
	}
	s := &submission{Client: c, job: settings, dryRun: dryRun}
	s.program, _ = job.Code.(mapreduce.Program)
	if err := s.checkSameCluster(); err != nil {
		return nil, err
	}
	if c.log != nil {
		c.logFindings(doctor.Job(settings))
	}
	if err := s.checkOutput(ctx); err != nil {
		return nil, err
	}
	name, address := c.host()
	s.set("mapreduce.job.submithostname", name)
	s.set("mapreduce.job.submithostaddress", address)
	s.set("mapreduce.job.user.name", c.user)
	switch {
	case c.rm == nil:
		return s, s.prepareLocally(ctx)
	case s.program != nil:
		return s, s.stageProgram(ctx)
	default:
		return s, s.stage(ctx)
	}
}

func (s *submission) set(key, value string) { s.job.SetFrom(key, value, origin) }

// checkSameCluster refuses a job whose settings point elsewhere than the client, which is connected already.
func (s *submission) checkSameCluster() error {
	r := s.job.Reader()
	for _, key := range []string{frameworkKey, "fs.defaultFS", "yarn.resourcemanager.address"} {
		if s.job.Get(key) != s.site.Get(key) {
			r.Reject(key, errors.New("a job cannot change this; set it in the configuration that submitter.New gets"))
		}
	}
	return r.Err()
}

// checkOutput is FileOutputFormat.checkOutputSpecs. Other output formats need no folder.
func (s *submission) checkOutput(ctx context.Context) error {
	format := cmp.Or(s.job.Get("mapred.output.format.class"), s.job.Get("mapreduce.job.outputformat.class"))
	name := s.job.Get("mapreduce.output.fileoutputformat.outputdir")
	switch {
	case strings.HasSuffix(format, ".NullOutputFormat"):
		return nil
	case name == "" && (format == "" || strings.HasPrefix(format, "org.apache.hadoop.mapred")):
		return invalidJobConf.Errorf("Output directory not set.")
	case name == "":
		return nil
	}
	output, err := fs.ParsePath(name)
	if err != nil {
		return err
	}
	exists, err := s.files.Exists(ctx, output)
	if exists {
		return exception.OutputAlreadyExists.Errorf("Output directory %s already exists", output)
	}
	return err
}

// split computes the job's splits. It only reads the job's configuration, so uploads may run beside it.
func (s *submission) split(ctx context.Context) (err error) {
	if s.splits, err = mapreduce.Splits(ctx, s.files, s.job); err != nil {
		return err
	}
	r := s.job.Reader()
	if limit := r.Int("mapreduce.job.max.map", -1); limit >= 0 && len(s.splits) > limit {
		return exception.IllegalArgument.Errorf("The number of map tasks %d exceeded limit %d", len(s.splits), limit)
	}
	return r.Err()
}

func (s *submission) recordSplits() {
	files := map[string]bool{}
	for _, split := range s.splits {
		for _, r := range split.Ranges {
			files[r.Path] = true
		}
	}
	s.set("mapreduce.job.maps", strconv.Itoa(len(s.splits)))
	s.set("mapreduce.input.fileinputformat.numinputfiles", strconv.Itoa(len(files)))
	s.logf("Total input files to process : %d", len(files))
	s.logf("number of splits:%d", len(s.splits))
}

// thisHost takes the address from the network interfaces, since looking up one's own name can stall for seconds.
func thisHost() (name, address string) {
	name, _ = os.Hostname()
	addresses, _ := net.InterfaceAddrs()
	for _, candidate := range addresses {
		if network, ok := candidate.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			return name, network.IP.String()
		}
	}
	return name, "127.0.0.1"
}

// submittedJobs remembers a job for as long as its owner does.
type submittedJobs struct{ jobs sync.Map }

func (s *submittedJobs) claim(job *mapreduce.Job) (release func(), err error) {
	key := weak.Make(job)
	if _, known := s.jobs.LoadOrStore(key, nil); known {
		return nil, ErrSubmitted
	}
	forget := runtime.AddCleanup(job, s.jobs.Delete, any(key))
	return func() {
		forget.Stop()
		s.jobs.Delete(key)
	}, nil
}
