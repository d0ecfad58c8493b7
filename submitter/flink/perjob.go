package flink

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/bobbin/bobbin/doctor"
)

//go:generate perjob/build
//go:embed perjob/PerJobExecutor.class
var executorClass string

const deployRequest = "\x00deploy\n"

// RunPerJob runs the job's main on this machine, with Java and the installation, and deploys a cluster for each job that
// it starts. It returns those clusters when main has ended, which unless job.Detached is after its jobs.
func (c *Client) RunPerJob(ctx context.Context, job Job, output Output) ([]*Cluster, error) {
	d, err := c.prepare(ctx, PerJob, c.config, &job) // so that mistakes show before a JVM has started
	if err != nil {
		return nil, err
	}
	java, err := c.localFlink(ctx, "per-job mode", job)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(java.dir)
	if java.version != d.version {
		return nil, fmt.Errorf("Flink is %s on this machine, but %s in %s", java.version, d.version, d.dist.source.Path)
	}
	err = java.write(map[string][]byte{
		"PerJobExecutor.class": []byte(executorClass),
		"META-INF/services/org.apache.flink.core.execution.PipelineExecutorFactory": []byte("PerJobExecutor\n"),
	})
	if err != nil {
		return nil, err
	}
	return c.runMain(ctx, java, job, output)
}

func (c *Client) runMain(ctx context.Context, java *localFlink, job Job, output Output) (clusters []*Cluster, err error) {
	cmd := java.command(ctx, job.runFlags(java.version), job)
	answers, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	var failure error
	watcher := &requestWatcher{rest: cmp.Or(output.Stderr, io.Discard), onRequest: func() {
		var cluster *Cluster
		if cluster, failure = c.deployGraph(ctx, java.dir, job); failure != nil {
			_ = cmd.Process.Kill() // or it would bury the cause under a stack trace
			return
		}
		clusters = append(clusters, cluster)
		address, _ := url.Parse(cluster.URL)
		fmt.Fprintln(answers, cluster.ID, address.Hostname(), address.Port())
	}}
	cmd.Stdout, cmd.Stderr = output.Stdout, watcher
	err = programError(cmd.Run())
	if failure != nil {
		return clusters, doctor.Explain(failure, c.site)
	}
	if err != nil && len(clusters) > 0 {
		err = errors.Join(err, clusters[len(clusters)-1].whyGone(ctx))
	}
	return clusters, err
}

func (job Job) runFlags(version Version) []string {
	flags := []string{"run", "-t", "bobbin-per-job"}
	for flag, set := range map[string]bool{"-d": job.Detached, "-n": job.AllowNonRestoredState, "-sae": job.ShutdownOnAttachedExit} {
		if set {
			flags = append(flags, flag)
		}
	}
	claim := "-restoreMode"
	if version.AtLeast(1, 20) {
		claim = "-claimMode"
	}
	for flag, value := range map[string]string{"-s": job.Savepoint, claim: job.ClaimMode} {
		if value != "" {
			flags = append(flags, flag, value)
		}
	}
	for _, location := range job.ClassPaths {
		flags = append(flags, "-C", location)
	}
	return flags
}

// deployGraph deploys what PerJobExecutor has left in dir, with the configuration as main changed it.
func (c *Client) deployGraph(ctx context.Context, dir string, job Job) (*Cluster, error) {
	settings, err := os.ReadFile(filepath.Join(dir, "settings"))
	if err != nil {
		return nil, err
	}
	config := c.config.clone()
	for fields := strings.Split(string(settings), "\x00"); len(fields) > 1; fields = fields[2:] {
		config.Set(fields[0], fields[1])
	}
	d, err := c.prepare(ctx, PerJob, config, &job)
	if err != nil {
		return nil, err
	}
	if d.graph.data, err = os.ReadFile(filepath.Join(dir, jobGraph)); err != nil {
		return nil, err
	}
	return c.deploy(ctx, d)
}

// requestWatcher passes on the JVM's standard error, but for PerJobExecutor's requests.
type requestWatcher struct {
	rest      io.Writer
	onRequest func()
	held      []byte // may be the start of a request
}

func (w *requestWatcher) Write(p []byte) (int, error) {
	pending := append(w.held, p...)
	for {
		before, after, found := bytes.Cut(pending, []byte(deployRequest))
		if w.held = nil; !found {
			if at := bytes.LastIndexByte(before, deployRequest[0]); at >= 0 && strings.HasPrefix(deployRequest, string(before[at:])) {
				before, w.held = before[:at], before[at:]
			}
		}
		if _, err := w.rest.Write(before); err != nil || !found {
			return len(p), err
		}
		w.onRequest()
		pending = after
	}
}
