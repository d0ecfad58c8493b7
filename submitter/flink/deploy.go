package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

// RunApplication deploys a cluster that runs the job's main, and returns once the cluster runs. That says nothing yet
// of the job: see [Cluster.Wait].
func (c *Client) RunApplication(ctx context.Context, job Job) (*Cluster, error) {
	return c.start(ctx, Application, &job)
}

// StartSession deploys a cluster that waits for jobs, and returns once it runs.
func (c *Client) StartSession(ctx context.Context) (*Cluster, error) {
	return c.start(ctx, Session, nil)
}

func (c *Client) start(ctx context.Context, mode Mode, job *Job) (cluster *Cluster, err error) {
	d, err := c.prepare(ctx, mode, c.config, job)
	if err == nil {
		cluster, err = c.deploy(ctx, d)
	}
	return cluster, doctor.Explain(err, c.site)
}

// DryRun gives what would be submitted, under a zero application id. It changes nothing, does not call the
// ResourceManager, and does not run main. A session ignores the job.
func (c *Client) DryRun(ctx context.Context, mode Mode, job Job) (yarn.Submission, error) {
	program := &job
	switch mode {
	case Application, PerJob:
	case Session:
		program = nil
	default:
		return yarn.Submission{}, fmt.Errorf("unknown mode %q", mode)
	}
	d, err := c.prepare(ctx, mode, c.config, program)
	if err == nil {
		err = d.assign(yarn.ApplicationID{})
	}
	if err != nil {
		return yarn.Submission{}, err
	}
	stored, err := upload(ctx, staging.New(c.files, d.stagingDir(d.submission.ID), true), d.uploads(), d.replication)
	d.submission.Master = c.launchContext(d, stored)
	return d.submission, err
}

func (d *deployment) uploads() []*file {
	return slices.DeleteFunc(slices.Clone(d.files), func(f *file) bool { return !f.needsUpload() })
}

func (c *Client) deploy(ctx context.Context, d *deployment) (*Cluster, error) {
	id, err := c.admit(ctx, d)
	if err != nil {
		return nil, err
	}
	if err := d.assign(id); err != nil {
		return nil, err
	}
	tokens, err := c.tokens(ctx, d)
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{ID: id, client: c, staging: staging.New(c.files, d.stagingDir(id), false)}
	uploads := d.uploads()
	c.logf("Uploading %d files to %s", len(uploads), cluster.staging.Path)
	stored, err := upload(ctx, cluster.staging, uploads, d.replication)
	if keytab := d.login.keytab; err == nil && keytab != nil { // until now, the folder's mode has guarded it
		err = c.files.SetPermission(ctx, stored[keytab].Path, 0o600)
	}
	if err != nil {
		return nil, cluster.staging.Abandon(ctx, err)
	}
	d.submission.Master = c.launchContext(d, stored)
	d.submission.Master.Tokens = tokens
	if _, err := cluster.staging.Submit(ctx, c.rm, d.submission); err != nil {
		return nil, err
	}
	c.logf("Submitted application %s (Flink %s, %s)", id, d.version, d.mode)
	if err := cluster.awaitRunning(ctx); err != nil {
		return nil, cluster.abandon(ctx, err)
	}
	return cluster, nil
}

// admit checks the deployment against the cluster's limits, and gets its id.
func (c *Client) admit(ctx context.Context, d *deployment) (yarn.ApplicationID, error) {
	id, maximum, err := c.rm.NewApplication(ctx)
	if err != nil {
		return id, err
	}
	var nodes []yarn.NodeReport
	var asking errgroup.Group
	asking.Go(func() (err error) { nodes, err = c.rm.Nodes(ctx, yarn.NodeRunning); return err })
	asking.Go(func() error { return c.checkQueue(ctx, d.submission.Queue) })
	if err := asking.Wait(); err != nil {
		return id, err
	}
	if len(nodes) > 0 {
		largest := slices.MaxFunc(nodes, func(a, b yarn.NodeReport) int { return int(a.Capability.VCores - b.Capability.VCores) })
		maximum.VCores = min(maximum.VCores, largest.Capability.VCores)
	}
	site := c.site.Reader()
	master := &d.submission.Resource
	master.MemoryMB = max(master.MemoryMB, site.Int64("yarn.scheduler.minimum-allocation-mb", 1024))
	return id, errors.Join(site.Err(),
		checkFits("JobManager", *master, maximum, jobManagerMemory, masterVCoresKey),
		checkFits("TaskManagers", d.taskManager, maximum, taskManagerMemory, d.config.first(vcoresKey, slotsKey)))
}

func checkFits(role string, wanted, maximum yarn.Resource, memoryPrefix, vcoresKey string) error {
	const lacks = "The cluster does not have the requested resources for the"
	if wanted.MemoryMB > maximum.MemoryMB {
		return fmt.Errorf("%s %s: %s%s comes to %d MB, and yarn.scheduler.maximum-allocation-mb or the largest node allows %d MB",
			lacks, role, memoryPrefix, processSize, wanted.MemoryMB, maximum.MemoryMB)
	}
	if wanted.VCores > maximum.VCores {
		return fmt.Errorf("%s %s: %s asks for %d virtual cores, and a container can have %d", lacks, role, vcoresKey, wanted.VCores, maximum.VCores)
	}
	return nil
}

// checkQueue saves an upload for a queue that does not exist.
func (c *Client) checkQueue(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	root, err := c.rm.Queue(ctx, "root")
	if errors.Is(err, errors.ErrUnsupported) { // over HTTP, only the Capacity Scheduler's queues can be listed
		return nil
	} else if err != nil || root == nil {
		return err
	}
	var leaves []string
	for pending := []yarn.QueueInfo{*root}; len(pending) > 0; pending = pending[1:] {
		queue := pending[0]
		if pending = append(pending, queue.Children...); len(queue.Children) > 0 {
			continue
		}
		if name == queue.Name || name == queue.Path || "root."+name == queue.Path || "root."+name == queue.Name {
			return nil
		}
		leaves = append(leaves, cmp.Or(queue.Path, queue.Name))
	}
	if c.placesApplications(root, name) {
		return nil
	}
	return fmt.Errorf("%s: unknown queue %q; the cluster has %s", queueKey, name, strings.Join(leaves, ", "))
}

// placesApplications reports whether the scheduler might take an application for a queue that it does not list.
func (c *Client) placesApplications(root *yarn.QueueInfo, name string) bool {
	scheduler := cmp.Or(root.Scheduler, c.site.Get("yarn.resourcemanager.scheduler.class"))
	if !strings.HasSuffix(scheduler, "CapacityScheduler") { // the Fair Scheduler makes queues by default
		return true
	}
	return strings.Contains(strings.TrimPrefix(name, "root."), ".") // below a parent, which may make its children
}
