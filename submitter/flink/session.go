package flink

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// Run starts a job in a session, and returns without waiting for it: see [Cluster.WaitJob]. The job's main runs in the
// JobManager, and may start one job. Keys about jobs that were set on the client's Config, and not read from its file,
// go with it.
func (c *Cluster) Run(ctx context.Context, job Job) (JobID, error) {
	jar, err := c.client.checkJob(ctx, job)
	if err != nil {
		return "", err
	}
	request, err := c.runRequest(ctx, job)
	if err != nil {
		return "", err
	}
	var uploaded struct{ Filename string }
	if err := c.send(ctx, http.MethodPost, "/jars/upload", &uploaded, c.client.jarForm(ctx, jar)); err != nil {
		return "", err
	}
	stored := "/jars/" + url.PathEscape(path.Base(uploaded.Filename))
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		_ = c.call(ctx, http.MethodDelete, stored, nil, nil) // the job has its own copy; at worst this one goes with the session
	}()
	var started struct{ JobID JobID }
	err = c.call(ctx, http.MethodPost, stored+"/run", request, &started)
	return started.JobID, err
}

type runRequest struct {
	MainClass             string            `json:"entryClass,omitempty"`
	Args                  []string          `json:"programArgsList,omitempty"`
	Parallelism           int               `json:"parallelism,omitempty"`
	Savepoint             string            `json:"savepointPath,omitempty"`
	AllowNonRestoredState bool              `json:"allowNonRestoredState,omitempty"`
	RestoreMode           string            `json:"restoreMode,omitempty"`
	ClaimMode             string            `json:"claimMode,omitempty"`
	Settings              map[string]string `json:"flinkConfiguration,omitempty"`
}

func (c *Cluster) runRequest(ctx context.Context, job Job) (*runRequest, error) {
	var about struct {
		Version  string `json:"flink-version"`
		Features struct {
			Submit *bool `json:"web-submit"`
		}
	}
	if err := c.call(ctx, http.MethodGet, "/config", nil, &about); err != nil {
		return nil, err
	}
	if submit := about.Features.Submit; submit != nil && !*submit {
		return nil, fmt.Errorf("the cluster at %s takes no jars: it is not a session, or web.submit.enable is false", c.URL)
	}
	version, _ := parseVersion(about.Version)
	config := c.client.config.jobSettings()
	if len(job.ClassPaths) > 0 {
		config.SetList("pipeline.classpaths", job.ClassPaths...)
	}
	request := &runRequest{MainClass: job.MainClass, Args: job.Args}
	job, err := job.takeSettings(config, version)
	if err != nil {
		return nil, err
	}
	request.Parallelism, request.Savepoint, request.AllowNonRestoredState = job.Parallelism, job.Savepoint, job.AllowNonRestoredState
	if version.AtLeast(1, 20) {
		request.ClaimMode = strings.ToUpper(job.ClaimMode)
	} else {
		request.RestoreMode = strings.ToUpper(job.ClaimMode)
	}
	if request.Settings = config.under(""); len(request.Settings) > 0 && !version.AtLeast(1, 17) {
		return nil, unsupported("a session of Flink %s cannot take %s with a jar (1.17 can); set it when the session starts",
			version, strings.Join(config.Keys(), ", "))
	}
	return request, job.checkVersion(version)
}

// jobSettings are the keys set by hand, but for those that say where a cluster is or how it is deployed.
func (c *Config) jobSettings() *Config {
	deploying := []string{
		"yarn.", "flink.hadoop.", "flink.yarn.", "containerized.", "jobmanager.", "taskmanager.", "rest.", "env.", "client.",
		"high-availability", "security.", "execution.target", "execution.attached", "execution.shutdown-on-attached-exit",
	}
	chosen := c.clone()
	for key, s := range c.settings {
		if s.fromFile || slices.ContainsFunc(deploying, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			delete(chosen.settings, key)
		}
	}
	return chosen
}

// takeSettings moves into the job the keys for which the REST API has fields. The job's own values win.
func (job Job) takeSettings(config *Config, version Version) (Job, error) {
	r, restore, old := &reader{Config: config}, version.restoreKeys(), Version{1, 19}.restoreKeys()
	job.Parallelism = cmp.Or(job.Parallelism, int(r.int("parallelism.default", 0)))
	job.Savepoint = cmp.Or(job.Savepoint, r.Get(restore.path), r.Get(old.path))
	job.ClaimMode = cmp.Or(job.ClaimMode, r.Get(restore.claimMode), r.Get(old.claimMode))
	job.AllowNonRestoredState = job.AllowNonRestoredState || r.bool(r.first(restore.ignoreUnclaimed, old.ignoreUnclaimed))
	for _, key := range []string{
		"parallelism.default", restore.path, restore.claimMode, restore.ignoreUnclaimed, old.path, old.claimMode, old.ignoreUnclaimed,
	} {
		delete(config.settings, key)
	}
	return job, r.err
}

// jarForm streams a jar as a form.
func (c *Client) jarForm(ctx context.Context, jar fs.Path) payload {
	return func() (io.Reader, string, error) {
		content, err := c.files.Open(ctx, jar)
		if err != nil {
			return nil, "", err
		}
		var frame bytes.Buffer
		form := multipart.NewWriter(&frame)
		// Writes to a buffer do not fail.
		_, _ = form.CreateFormFile("jarfile", plainName(jar.Name()))
		head := frame.Len()
		_ = form.Close()
		return struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(frame.Bytes()[:head]), content, bytes.NewReader(frame.Bytes()[head:])), content}, form.FormDataContentType(), nil
	}
}
