package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bobbin/bobbin/hadoop/fs"
)

const programArgsKey = "$internal.application.program-args"

// Job is a Flink program and how to start it.
type Job struct {
	Jar         string // a path on this machine, or a URL such as hdfs:///jobs/a.jar
	MainClass   string // by default, the one in the jar's manifest
	Args        []string
	Parallelism int      // by default, parallelism.default
	ClassPaths  []string // URLs that every node can read

	Savepoint             string // to restore from
	AllowNonRestoredState bool
	ClaimMode             string // CLAIM, NO_CLAIM or LEGACY; from Flink 1.15

	Detached               bool // in per-job mode, main does not wait for its jobs
	ShutdownOnAttachedExit bool // in per-job mode, an interrupted main cancels its job
}

// userPath reads a path as Flink's options take it: one without a scheme is on this machine, and C: is no scheme.
func userPath(text string) (fs.Path, error) {
	if scheme, _, found := strings.Cut(text, ":/"); found && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\`) {
		return fs.ParsePath(text)
	}
	return fs.LocalPath(text), nil
}

// checkJob refuses a job that cannot start, and gives its jar.
func (c *Client) checkJob(ctx context.Context, job Job) (fs.Path, error) {
	switch {
	case strings.HasSuffix(job.Jar, ".py") || strings.HasPrefix(job.MainClass, "org.apache.flink.client.python."):
		return fs.Path{}, unsupported("PyFlink is not supported")
	case job.Jar == "":
		return fs.Path{}, errors.New("the job's jar is not named")
	case job.Parallelism < 0:
		return fs.Path{}, fmt.Errorf("the parallelism must be a positive number, not %d", job.Parallelism)
	case !slices.Contains([]string{"", "CLAIM", "NO_CLAIM", "LEGACY"}, strings.ToUpper(job.ClaimMode)):
		return fs.Path{}, fmt.Errorf("the claim mode is %q, but must be claim, no_claim or legacy", job.ClaimMode)
	}
	for _, location := range job.ClassPaths {
		if parsed, err := url.Parse(location); err != nil || len(parsed.Scheme) < 2 {
			return fs.Path{}, fmt.Errorf("Bad syntax for classpath: %s is not a URL such as file:///opt/lib/", location)
		}
	}
	path, err := userPath(job.Jar)
	if err != nil {
		return path, err
	}
	manifest, err := c.manifest(ctx, path)
	if err != nil {
		return path, fmt.Errorf("the job's jar: %w", err)
	}
	if cmp.Or(job.MainClass, manifest["program-class"], manifest["main-class"]) == "" {
		return path, fmt.Errorf("Neither a 'Main-Class', nor a 'program-class' entry was found in the jar file %s; name the class with -c", job.Jar)
	}
	return c.files.Qualify(path), nil
}

// restoreKeys name the savepoint, whether state may go unclaimed, and the claim mode, in one version.
type restoreKeys struct{ path, ignoreUnclaimed, claimMode string }

func (v Version) restoreKeys() restoreKeys {
	switch {
	case v.AtLeast(1, 20):
		return restoreKeys{"execution.state-recovery.path", "execution.state-recovery.ignore-unclaimed-state", "execution.state-recovery.claim-mode"}
	case v.AtLeast(1, 15):
		return restoreKeys{"execution.savepoint.path", "execution.savepoint.ignore-unclaimed-state", "execution.savepoint-restore-mode"}
	}
	return restoreKeys{"execution.savepoint.path", "execution.savepoint.ignore-unclaimed-state", ""}
}

func (job Job) checkVersion(version Version) error {
	if job.ClaimMode != "" && version.restoreKeys().claimMode == "" {
		return unsupported("Flink %s has no claim mode; it came in 1.15", version)
	}
	return nil
}

// configure says in c what the JobManager of an application cluster is to run. jarName is the jar's name there.
func (job Job) configure(c *Config, version Version, jar fs.Path, jarName string) {
	folder := url.URL{Scheme: jar.Scheme, Host: jar.Authority, Path: jar.Parent().Path, OmitHost: jar.Authority == ""}
	c.SetList("pipeline.jars", strings.TrimSuffix(folder.String(), "/")+"/"+jarName)
	c.SetList(programArgsKey, job.Args...)
	c.Set("execution.attached", strconv.FormatBool(!job.Detached))
	c.setDefault("execution.shutdown-on-attached-exit", strconv.FormatBool(job.ShutdownOnAttachedExit))
	if len(job.ClassPaths) > 0 {
		c.SetList("pipeline.classpaths", job.ClassPaths...)
	}
	restore := version.restoreKeys()
	chosen := map[string]string{
		"$internal.application.main": job.MainClass, restore.path: job.Savepoint, restore.claimMode: strings.ToUpper(job.ClaimMode),
	}
	if job.Parallelism > 0 {
		chosen["parallelism.default"] = strconv.Itoa(job.Parallelism)
	}
	if job.AllowNonRestoredState {
		chosen[restore.ignoreUnclaimed] = "true"
	}
	for key, value := range chosen {
		if value != "" {
			c.Set(key, value)
		}
	}
}

// plainName is a job jar's name on the cluster. The JobManager takes it from a URL without decoding it, and wants the
// usual extension.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.+", r)) {
			return r
		}
		return '_'
	}, strings.TrimSuffix(name, ".jar")) + ".jar"
}
