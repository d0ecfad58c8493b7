package submitter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

// stage fills the job's staging folder and builds its launch context. After an error nothing is left staged.
func (s *submission) stage(ctx context.Context) error {
	if err := s.describeApplication(); err != nil {
		return err
	}
	area, err := s.stagingArea(ctx)
	if err != nil {
		return err
	}
	if !s.dryRun {
		if s.context.ID, _, err = s.rm.NewApplication(ctx); err != nil {
			return err
		}
	}
	s.id = JobID(s.context.ID)
	s.folder = staging.New(s.files, area.Join(s.id.String()), s.dryRun)
	if exists, err := s.files.Exists(ctx, s.folder.Path); exists || err != nil {
		return cmp.Or(err, exception.IO.Errorf("Not submitting job. Job directory %s already exists", s.folder.Path))
	}
	if err = s.fillFolder(ctx); err == nil {
		err = s.addTokens(ctx)
	}
	if err != nil {
		return s.folder.Abandon(ctx, err)
	}
	return nil
}

// stagingArea returns the folder that holds the user's jobs, and sees to it that nobody else can look inside.
func (s *submission) stagingArea(ctx context.Context) (fs.Path, error) {
	area, err := mapreduce.StagingDir(s.job, s.user)
	if err != nil {
		return area, err
	}
	area = s.files.Qualify(area)
	status, err := s.files.Stat(ctx, area)
	switch {
	case errors.Is(err, os.ErrNotExist):
		if s.dryRun {
			return area, nil
		}
		// The folders above it are shared among users, so they get the default mode.
		if err := s.files.Mkdirs(ctx, area, 0); err != nil {
			return area, err
		}
	case err != nil:
		return area, err
	case !strings.EqualFold(status.Owner, s.user):
		return area, exception.IO.Errorf("The ownership on the staging directory %s is not as expected. It is owned by %s. "+
			"The directory must be owned by the submitter %s or %[3]s", area, status.Owner, s.user)
	case status.Permission == staging.FolderMode || s.dryRun:
		return area, nil
	default:
		s.logf("Permissions on staging directory %s are incorrect: %s. Fixing permissions to correct value %s",
			area, status.Permission, staging.FolderMode)
	}
	return area, s.files.SetPermission(ctx, area, staging.FolderMode)
}

// fillFolder writes the files side by side. Only job.xml has to wait, for the times of the side files.
func (s *submission) fillFolder(ctx context.Context) error {
	r := s.job.Reader()
	replication := r.Int("mapreduce.client.submit.file.replication", 10)
	if err := r.Err(); err != nil {
		return err
	}
	shipment, err := s.findShipment(ctx)
	if err != nil {
		return err
	}
	if err := s.split(ctx); err != nil {
		return err
	}
	if err := s.folder.Mkdir(ctx, ""); err != nil {
		return err
	}
	var splitFile, metaFile, confFile fs.Status
	data, meta := mapreduce.EncodeSplits(s.splits)
	writes, writing := errgroup.WithContext(ctx)
	writes.Go(func() (err error) {
		splitFile, err = s.folder.Write(writing, mapreduce.SplitFile, data, replication)
		return err
	})
	writes.Go(func() (err error) {
		metaFile, err = s.folder.Write(writing, mapreduce.SplitMetaFile, meta, 0)
		return err
	})
	writes.Go(func() (err error) {
		if err = s.upload(writing, shipment, replication); err == nil {
			confFile, err = s.writeConf(writing, shipment)
		}
		return err
	})
	if err := writes.Wait(); err != nil {
		return err
	}
	resources := shipment.resources(s.job)
	resources[mapreduce.ConfFile] = staging.Resource(confFile, yarn.File, yarn.Application)
	resources["jobSubmitDir/"+mapreduce.SplitFile] = staging.Resource(splitFile, yarn.File, yarn.Application)
	resources["jobSubmitDir/"+mapreduce.SplitMetaFile] = staging.Resource(metaFile, yarn.File, yarn.Application)
	s.context.Master.Resources = resources
	return nil
}

// writeConf completes the job's configuration, and with it the master's command and environment.
func (s *submission) writeConf(ctx context.Context, shipment *shipment) (fs.Status, error) {
	s.recordSplits()
	shipment.record(s)
	s.set("mapreduce.job.dir", s.folder.Path.String())
	s.set("hadoop.http.filter.initializers", "org.apache.hadoop.yarn.server.webproxy.amfilter.AmFilterInitializer")
	s.set("mapred.queue."+s.context.Queue+".acl-administer-jobs", "*")
	if err := s.describeMaster(shipment); err != nil {
		return fs.Status{}, err
	}
	var xml bytes.Buffer
	if err := s.job.WriteXML(&xml); err != nil {
		return fs.Status{}, err
	}
	return s.folder.Write(ctx, mapreduce.ConfFile, xml.Bytes(), 0)
}

// send hands the staged job to the ResourceManager.
func (s *submission) send(ctx context.Context) (*Handle, error) {
	report, err := s.folder.Submit(ctx, s.rm, s.context)
	if err != nil {
		return nil, err
	}
	s.logf("Submitted application %s", report.ID)
	s.logf("The url to track the job: %s", report.TrackingURL)
	run := &yarnRun{Client: s.Client, settings: s.job, id: s.id, application: report.ID, maps: len(s.splits)}
	run.reduces = s.job.Reader().Int("mapreduce.job.reduces", 1)
	return &Handle{client: s.Client, id: s.id, settings: s.job, run: run}, nil
}
