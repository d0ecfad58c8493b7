package submitting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/web"
)

// The places where a job can run.
const (
	Embedded = "embedded"
	Local    = "local"
	YARN     = "yarn"
)

const (
	frameworkKey  = "mapreduce.framework.name"
	fileSystemKey = "fs.defaultFS"
	stagingKey    = "yarn.app.mapreduce.am.staging-dir"
)

// Target is where a job runs.
type Target struct {
	// On is Embedded, Local or YARN, unless the settings name an unknown framework.
	On string
	// Conf is what to give the submitter.
	Conf *conf.Conf

	cluster *emulator.Cluster
}

// Open chooses where a MapReduce job runs, and says so on stderr. A detached job is one that nobody waits for.
func (f *Flags) Open(ctx context.Context, settings *conf.Conf, detached bool, stderr io.Writer) (*Target, error) {
	on, reason := f.choose(settings, detached)
	target := &Target{On: on, Conf: settings}
	if f.On != "" {
		settings.SetFrom(frameworkKey, on, "--on")
	}
	switch on {
	case YARN:
		AnnounceYARN(stderr, settings, reason)
	case Local:
		fmt.Fprintf(stderr, "Running on the local framework, in this process (%s)\n", reason)
	case Embedded:
		if detached {
			return nil, errors.New("a detached job cannot run on an embedded cluster, which ends with this command; start one with `bobbin up`")
		}
		fmt.Fprintf(stderr, "Running on an embedded cluster (%s)\n", reason)
		return target, target.startEmbedded(ctx)
	}
	return target, nil
}

// AnnounceYARN prints the line that says to which cluster a job goes, and which setting chose that.
func AnnounceYARN(stderr io.Writer, settings *conf.Conf, reason string) {
	address := settings.Get("yarn.resourcemanager.address")
	if overHTTP, _ := web.Chosen(settings); overHTTP { // the submitter reports bad settings
		urls, _ := yarn.WebURLs(settings)
		address = strings.Join(urls, ",")
	}
	if settings.Reader().Bool("yarn.resourcemanager.ha.enabled", false) {
		address = "the active one of " + settings.Get("yarn.resourcemanager.ha.rm-ids")
	}
	fmt.Fprintf(stderr, "Running on YARN at %s (%s)\n", address, reason)
}

func (f *Flags) choose(settings *conf.Conf, detached bool) (on, reason string) {
	switch framework := strings.TrimSpace(settings.Get(frameworkKey)); {
	case f.On != "":
		return f.On, "--on " + f.On
	case framework == Embedded: // not a framework of Hadoop's, so the submitter refuses it
		return "", ""
	case settings.IsSet(frameworkKey):
		return framework, fmt.Sprintf("%s=%s from %s", frameworkKey, framework, settings.Origin(frameworkKey))
	case detached || namesCluster(settings):
		return Local, frameworkKey + " is not set, and local is Hadoop's default"
	default:
		return Embedded, "no site file, flag or key names a cluster"
	}
}

func namesCluster(settings *conf.Conf) bool {
	return !strings.HasPrefix(strings.TrimSpace(settings.Get(fileSystemKey)), "file:") ||
		slices.ContainsFunc([]string{"address", "hostname", "ha.rm-ids"}, func(key string) bool { return settings.IsSet("yarn.resourcemanager." + key) })
}

// startEmbedded stages on the cluster's HDFS, and leaves paths without a scheme to mean the user's own files.
func (t *Target) startEmbedded(ctx context.Context) (err error) {
	if t.cluster, err = emulator.Start(ctx, emulator.Config{SharedDisk: true}); err != nil {
		return err
	}
	own := t.cluster.Conf()
	own.SetFrom(stagingKey, own.Get(fileSystemKey)+own.Get(stagingKey), "the embedded cluster")
	own.SetFrom(fileSystemKey, "file:///", "the embedded cluster")
	own.SetFrom(auth.ProxyUserKey, conf.User(), "the embedded cluster") // HADOOP_PROXY_USER is meant for another cluster
	for _, key := range t.Conf.SetKeys() {
		if value, _ := t.Conf.Raw(key); !own.IsSet(key) && !describesCluster(key) {
			own.SetFrom(key, value, t.Conf.Origin(key).String())
		}
	}
	t.Conf = own
	return nil
}

// describesCluster reports whether a key could lead an embedded job to another cluster, or suits only that one.
func describesCluster(key string) bool {
	prefixes := []string{"yarn.resourcemanager.", "yarn.application.", "dfs.", "hadoop.security.", "bobbin.", "mapreduce.application.", "mapreduce.jobhistory."}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// Close stops the embedded cluster, if there is one.
func (t *Target) Close() error {
	if t.cluster == nil {
		return nil
	}
	return t.cluster.Close()
}
