package flink_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter/flink"
)

func stubbed(t *testing.T, life emulator.Life) (*emulator.Cluster, *fs.Client) {
	cluster := emulator.StartT(t, emulator.Config{Stubs: []emulator.Stub{{Name: "flink", Life: life}}})
	files, err := fs.New(cluster.Conf())
	require.NoError(t, err)
	t.Cleanup(func() { files.Close() })
	return cluster, files
}

func staged(t *testing.T, files *fs.Client) []fs.Status {
	folders, err := files.Glob(t.Context(), files.Home().Join(".flink", "*"))
	require.NoError(t, err)
	return folders
}

func TestApplicationIsStagedPrivatelyAndCanBeFoundAgain(t *testing.T) {
	ctx, d := t.Context(), newDistribution(t, "1.20.3")
	yarnCluster, files := stubbed(t, emulator.Runs)
	d.job = flink.Job{Jar: write(t, d.path("my job.jar"), jarOf(t, "program-class: Job")), Args: []string{"tag#1", "a b"}, Savepoint: "hdfs:///s"}
	client := d.client(t, yarnCluster.Conf(), []string{"yarn.application.queue=default"})
	deployed, err := client.RunApplication(ctx, d.job)
	require.NoError(t, err)

	folder := staged(t, files)[0]
	assert.Equal(t, fs.Permission(0o700), folder.Permission)
	config, err := files.ReadFile(ctx, folder.Path.Join("config.yaml"))
	require.NoError(t, err)
	for _, want := range []string{`program-args: ["tag#1", "a b"]`, `/my_job.jar"]`, `state-recovery.path: "hdfs:///s"`, deployed.ID.String()} {
		assert.Contains(t, string(config), want)
	}
	assert.NotContains(t, string(config), "taskmanager.host")

	found, err := client.Attach(ctx, deployed.ID)
	require.NoError(t, err)
	jobs, err := found.Jobs(ctx)
	require.NoError(t, err)
	require.NoError(t, found.Cancel(ctx, jobs[0].ID))
	assert.ErrorContains(t, deployed.Wait(ctx), "ended KILLED")
	_, err = client.Attach(ctx, deployed.ID)
	assert.ErrorContains(t, err, "doesn't run anymore")
	_, err = client.Attach(ctx, yarn.ApplicationID{ClusterTimestamp: 1, Number: 1})
	assert.ErrorContains(t, err, "application_1_0001")
}

func TestKeytabIsShippedForItsOwnerAlone(t *testing.T) {
	d := newDistribution(t, "1.20.3")
	yarnCluster, files := stubbed(t, emulator.Runs)
	_, err := d.client(t, yarnCluster.Conf(), []string{
		"security.kerberos.login.keytab=" + write(t, d.path("ann.keytab"), "keys"), "security.kerberos.login.principal=ann@REALM",
		"security.kerberos.krb5-conf.path=" + write(t, d.path("realms.conf"), ""),
	}).StartSession(t.Context())
	require.NoError(t, err)

	keytab, err := files.Stat(t.Context(), staged(t, files)[0].Path.Join("krb5.keytab"))
	require.NoError(t, err)
	assert.Equal(t, fs.Permission(0o600), keytab.Permission)
	launch := yarnCluster.Submissions()[0].Master
	assert.Equal(t, keytab.Path.String(), launch.Environment["_REMOTE_KEYTAB_PATH"])
	assert.Equal(t, "ann@REALM", launch.Environment["_KEYTAB_PRINCIPAL"])
	assert.NotContains(t, launch.Environment["_CLIENT_SHIP_FILES"], "krb5")
	assert.Contains(t, launch.Commands[0], " -Djava.security.krb5.conf=krb5.conf ")
}

func TestFailedJobIsNoSuccess(t *testing.T) {
	d := newDistribution(t, "2.2.1")
	yarnCluster, _ := stubbed(t, emulator.Fails)
	cluster, err := d.client(t, yarnCluster.Conf(), nil).RunApplication(t.Context(), d.job)
	if err == nil {
		err = cluster.Wait(t.Context())
	}
	failed, ok := errors.AsType[*flink.FailedError](err)
	require.True(t, ok, err)
	assert.Equal(t, yarn.FinalFailed, failed.Report.FinalStatus)
}

func TestWaitOutlastsAResourceManagerThatIsAway(t *testing.T) {
	d := newDistribution(t, "2.2.1")
	yarnCluster, _ := stubbed(t, emulator.Finishes)
	cluster, err := d.client(t, yarnCluster.Conf(), nil).RunApplication(t.Context(), d.job)
	require.NoError(t, err)
	yarnCluster.Inject(emulator.Fault{Op: "getApplicationReport", DropReply: true, Times: 5})
	assert.NoError(t, cluster.Wait(t.Context()))
}

func TestWindowsClientFailsWithTheJVMsMessageAndLeavesNothing(t *testing.T) {
	yarnCluster, files := stubbed(t, emulator.Runs)
	_, err := newDistribution(t, "1.14.4").client(t, yarnCluster.Conf(), nil, flink.MimicWindowsClient()).StartSession(t.Context())
	assert.ErrorContains(t, err, "Error: Could not find or load main class org.apache.flink.yarn.entrypoint.YarnSessionClusterEntrypoint")
	assert.Empty(t, staged(t, files))
}

func TestRequestsBeyondTheClusterAreRefusedBeforeAnyUpload(t *testing.T) {
	d := newDistribution(t, "1.20.3")
	yarnCluster, files := stubbed(t, emulator.Runs)
	for _, setting := range []string{
		"jobmanager.memory.process.size=1t", "taskmanager.memory.process.size=1t", "yarn.appmaster.vcores=999",
		"taskmanager.numberOfTaskSlots=999", "yarn.application.queue=absent", "yarn.provided.lib.dirs=hdfs:///absent",
	} {
		_, err := d.client(t, yarnCluster.Conf(), []string{setting}).RunApplication(t.Context(), d.job)
		key, _, _ := strings.Cut(setting, "=")
		assert.ErrorContains(t, err, key)
	}
	_, err := files.Stat(t.Context(), files.Home().Join(".flink"))
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.Empty(t, yarnCluster.Submissions())
}

func TestAFairSchedulersQueueIsLeftToTheClusterOverHTTP(t *testing.T) {
	yarnCluster, _ := stubbed(t, emulator.Runs)
	const webKey = "yarn.resourcemanager.webapp.address"
	site, routes := yarnCluster.Conf(), http.NewServeMux()
	behind := &url.URL{Scheme: "http", Host: site.Get(webKey)}
	routes.Handle("/", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(behind) }})
	routes.HandleFunc("/ws/v1/cluster/scheduler", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"scheduler":{"schedulerInfo":{"type":"fairScheduler"}}}`)
	})
	fair := httptest.NewServer(routes)
	defer fair.Close()
	site.Set(webKey, fair.Listener.Addr().String())
	site.Set("bobbin.transport", "http")
	_, err := newDistribution(t, "1.20.3").client(t, site, []string{"yarn.application.queue=default"}).StartSession(t.Context())
	assert.NoError(t, err)
}

// interruptAt cancels when the log reaches a step.
type interruptAt struct {
	step   string
	cancel context.CancelFunc
}

func (i interruptAt) Write(line []byte) (int, error) {
	if strings.HasPrefix(string(line), i.step) {
		i.cancel()
	}
	return len(line), nil
}

func TestInterruptedDeploymentLeavesNothing(t *testing.T) {
	d := newDistribution(t, "1.20.3")
	yarnCluster, files := stubbed(t, emulator.Runs)
	for _, step := range []string{"Uploading", "Submitted"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := d.client(t, yarnCluster.Conf(), nil, flink.WithLog(interruptAt{step, cancel})).StartSession(ctx)
		assert.ErrorIs(t, err, context.Canceled)
		assert.Empty(t, staged(t, files))
	}
	_, err := d.client(t, yarnCluster.Conf(), nil).Attach(t.Context(), yarnCluster.Submissions()[0].ID)
	assert.ErrorContains(t, err, "ended KILLED")
}

func TestProvidedFlinkIsUploadedOnceAndNeedsNoInstallation(t *testing.T) {
	ctx, d := t.Context(), newDistribution(t, "1.20.3")
	yarnCluster, files := stubbed(t, emulator.Runs)
	provider := d.client(t, yarnCluster.Conf(), []string{"flink.hadoop.fs.permissions.umask-mode=077"})
	dirs, err := provider.Provide(ctx, "/flink")
	require.NoError(t, err)
	again, err := provider.Provide(ctx, "/flink")
	require.NoError(t, err)
	assert.Equal(t, dirs, again)
	write(t, d.path("lib/new.jar"), "")
	_, err = provider.Provide(ctx, "/flink")
	assert.ErrorContains(t, err, "holds other files")

	config, err := flink.LoadConfig(flink.Installation{})
	require.NoError(t, err)
	config.SetList("yarn.provided.lib.dirs", dirs...)
	client, err := flink.New(yarnCluster.Conf(), config)
	require.NoError(t, err)
	defer client.Close()
	session, err := client.StartSession(ctx)
	require.NoError(t, err)
	uploaded, err := files.List(ctx, staged(t, files)[0].Path)
	require.NoError(t, err)
	assert.Len(t, uploaded, 1)
	assert.Equal(t, "lib/table.jar:lib/flink-dist-1.20.3.jar:config.yaml:", yarnCluster.Submissions()[0].Master.Environment["_FLINK_CLASSPATH"])
	require.NoError(t, session.Shutdown(ctx))

	require.NoError(t, files.SetPermission(ctx, fs.Path{Path: "/flink"}, 0o750))
	_, err = client.StartSession(ctx)
	assert.ErrorContains(t, err, "is not publicly accessible")
}
