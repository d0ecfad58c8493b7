package flink

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// deployment is a cluster that has been worked out in full, and lacks only its application id.
type deployment struct {
	shipment
	mode    Mode
	version Version
	config  *Config // as the JobManager gets it
	home    fs.Path // holds .flink/APPLICATION_ID

	login             login
	configFile, graph *file
	files             []*file
	classPath         []string

	jobManager  jobManagerBudget
	taskManager yarn.Resource
	submission  yarn.Submission // without its id and launch context
	command     string
	replication int
}

// prepare makes every check that needs no ResourceManager, and changes nothing. job is nil for a session.
func (c *Client) prepare(ctx context.Context, mode Mode, config *Config, job *Job) (*deployment, error) {
	d := &deployment{mode: mode, config: config.clone()}
	if err := refuseUnsupported(config); err != nil {
		return nil, err
	}
	if err := c.findFlink(ctx, d); err != nil {
		return nil, err
	}
	d.configure()
	if err := c.addUserFiles(ctx, d.config, &d.shipment); err != nil {
		return nil, err
	}
	r := &reader{Config: d.config}
	placement := r.word(d.config.first("yarn.classpath.include-user-jar", "yarn.per-job-cluster.include-user-jar"),
		"ORDER", "FIRST", "LAST", "DISABLED")
	if job != nil {
		if err := c.addJob(ctx, d, *job, placement); err != nil {
			return nil, err
		}
	}
	var err error
	if d.login, err = c.findLogin(ctx, r); err != nil {
		return nil, err
	}
	d.describe(r)
	if r.err != nil {
		return nil, r.err
	}
	if err := d.layOut(placement); err != nil {
		return nil, err
	}
	return d, c.findHome(d)
}

func refuseUnsupported(config *Config) error {
	for _, key := range []string{"security.ssl.rest.enabled", "security.ssl.enabled"} {
		if strings.EqualFold(config.Get(key), "true") && !strings.EqualFold(config.Get("security.ssl.rest.enabled"), "false") {
			return unsupported("%s is set, and TLS to the JobManager is not supported", key)
		}
	}
	return nil
}

func (c *Client) findFlink(ctx context.Context, d *deployment) error {
	dirs, err := d.config.List(providedKey)
	if err != nil {
		return err
	}
	if len(dirs) > 0 {
		d.shipment, err = c.provided(ctx, dirs)
	} else {
		d.shipment, err = c.installed(ctx, d.config)
	}
	if err != nil {
		return err
	}
	if d.version, err = c.versionOf(ctx, d.dist.source.Path); err != nil {
		return err
	}
	if d.mode == PerJob && d.version.AtLeast(2, 0) {
		return unsupported("Flink %s has no per-job mode; use %s", d.version, Application)
	}
	return nil
}

// configure makes the changes that Flink's client makes in every mode.
func (d *deployment) configure() {
	c := d.config
	c.Set("execution.target", string(d.mode))
	c.Set("internal.cluster.execution-mode", "NORMAL")
	if dir := c.install.ConfDir; dir != "" {
		c.Set("$internal.deployment.config-dir", dir)
		for _, name := range []string{"log4j.properties", "logback.xml"} {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				c.setDefault(logFileKey, filepath.Join(dir, name))
			}
		}
	}
	if d.mode == Session && !d.dist.public {
		c.setDefault("yarn.flink-dist-jar", d.dist.source.Path.String())
	}
	if !d.version.AtLeast(2, 0) {
		adoptOldMemoryKeys(c)
	}
	if d.version.AtLeast(1, 15) { // whose stock file would keep a cluster's nodes from reaching each other
		delete(c.settings, "taskmanager.host")
		for _, key := range []string{"jobmanager.bind-host", "taskmanager.bind-host"} {
			if c.Get(key) == "localhost" {
				delete(c.settings, key)
			}
		}
	}
}

func (c *Client) addJob(ctx context.Context, d *deployment, job Job, placement string) error {
	jar, err := c.checkJob(ctx, job)
	if err != nil {
		return err
	}
	if err := job.checkVersion(d.version); err != nil {
		return err
	}
	name := plainName(jar.Name())
	key := name
	if placement == "DISABLED" {
		key = userLib + "/" + name
	}
	found, err := c.walk(ctx, jar, key)
	d.user = append(d.user, found...)
	if d.mode == Application {
		job.configure(d.config, d.version, jar, name)
		return err
	}
	d.graph = &file{key: jobGraph, kind: yarn.File, undescribed: true}
	d.config.Set("internal.jobgraph-path", jobGraph)
	if job.Detached {
		d.config.Set("internal.cluster.execution-mode", "DETACHED")
	}
	return err
}

// layOut lists the files and orders the class path.
func (d *deployment) layOut(placement string) error {
	name, err := d.config.fileFor(d.version)
	if err != nil {
		return err
	}
	d.configFile = &file{key: name, kind: yarn.File}
	if d.configFile.data, err = d.config.marshal(name); err != nil {
		return err
	}
	made, own := append(d.login.files(), d.configFile), []string{d.dist.key, name}
	if d.graph != nil {
		made, own = append(made, d.graph), []string{d.dist.key, jobGraph, name}
	}
	system, user := classPathOf(d.system), classPathOf(d.user)
	switch placement {
	case "ORDER":
		d.classPath = slices.Concat(classPathOf(slices.Concat(d.system, d.user)), own)
	case "FIRST":
		d.classPath = slices.Concat(user, system, own)
	case "LAST":
		d.classPath = slices.Concat(system, own, user)
	default:
		d.classPath = slices.Concat(system, own)
	}
	d.files, err = d.all(made...)
	return err
}

func (c *Client) findHome(d *deployment) error {
	const key = "yarn.staging-directory"
	d.home = c.files.Home()
	if text := d.config.Get(key); text != "" {
		dir, err := fs.ParsePath(text)
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		d.home = c.files.Qualify(dir)
	}
	if err := d.version.checkShippable(d.home.String()); err != nil {
		return fmt.Errorf("the staging folder %w; set %s to another", err, key)
	}
	for _, f := range d.files {
		names := []string{f.key}
		if !f.needsUpload() {
			names = append(names, f.source.Path.String())
		}
		for _, name := range names {
			if err := d.version.checkShippable(name); err != nil {
				return fmt.Errorf("the file %w", err)
			}
		}
	}
	return nil
}

func (d *deployment) stagingDir(id yarn.ApplicationID) fs.Path {
	return d.home.Join(".flink", id.String())
}

// assign gives the deployment its application id.
func (d *deployment) assign(id yarn.ApplicationID) (err error) {
	d.submission.ID = id
	d.config.setDefault(d.config.first("high-availability.cluster-id", "high-availability.zookeeper.path.namespace"), id.String())
	d.configFile.data, err = d.config.marshal(d.configFile.key)
	return err
}
