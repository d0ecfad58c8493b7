//go:build hadoop

// Package yarn holds the emulator's ResourceManager against a real one.
package yarn

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// pair is real Hadoop and an emulator with the same settings.
type pair struct{ hadoop, emulator *clusters.Cluster }

func usual(t *testing.T) pair { return pair{clusters.Real(t), clusters.Emulator(t, emulator.Config{})} }

// alike plays a scenario on both clusters. What it says must be the same on both, and hold the phrases.
func (p pair) alike(t *testing.T, scenario func(*driver), phrases ...string) {
	t.Helper()
	onHadoop, onEmulator := newDriver(t, p.hadoop, conf.User()), newDriver(t, p.emulator, conf.User())
	scenario(onEmulator)
	scenario(onHadoop)
	want := steady(onHadoop.said.String())
	require.NotEmpty(t, want)
	assert.Equal(t, want, steady(onEmulator.said.String()))
	for _, phrase := range phrases {
		assert.Contains(t, want, phrase)
	}
}

// steady takes out of a text what differs from run to run.
func steady(text string) string {
	for _, rule := range [][2]string{
		{`_\d{13}_\d+`, "_ID"}, {`(localhost|127\.0\.0\.1):\d+`, "ADDRESS"}, {`localhost`, "127.0.0.1"},
		{`\[(\w{3} \w{3} |\d{4}-)[^\]]*\]`, "[TIME]"}, {`\d{4}-\d\d-\d\dT[\d:.+-]+`, "TIME"}, {`\b\d{13}\b`, "TIME"},
		{`(?m)\n\s+(at|\.\.\.) .*$`, ""}, {`(?m)\nCaused by: .*$`, ""},
	} {
		text = regexp.MustCompile(rule[0]).ReplaceAllString(text, rule[1])
	}
	return text
}

// driver is one user of one cluster.
type driver struct {
	*clusters.Cluster
	t    *testing.T
	rm   *yarn.Client
	rpc  *ipc.Client
	said *strings.Builder
}

func newDriver(t *testing.T, c *clusters.Cluster, user string) *driver {
	rm, err := yarn.NewClient(c.Conf, yarn.WithUser(user))
	require.NoError(t, err)
	rpc := ipc.NewClient(ipc.ClientConfig{
		Addresses: []string{c.Conf.Get("yarn.resourcemanager.address")}, Protocol: "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB", User: user,
	})
	t.Cleanup(func() { require.NoError(t, rm.Close(), rpc.Close()) })
	return &driver{c, t, rm, rpc, &strings.Builder{}}
}

func (d *driver) as(user string) *driver {
	other := newDriver(d.t, d.Cluster, user)
	other.said = d.said
	return other
}

// say adds values to what is compared. An error is said with its Java class.
func (d *driver) say(values ...any) {
	for i, value := range values {
		if err, ok := value.(error); ok {
			values[i] = exception.From(err).Java()
		}
	}
	fmt.Fprintln(d.said, values...)
}

func must[T any](value T, err error) func(*driver) T {
	return func(d *driver) T {
		d.t.Helper()
		require.NoError(d.t, err)
		return value
	}
}

func (d *driver) call(method string, request, response proto.Message) error {
	return d.rpc.Call(d.t.Context(), method, request, response)
}

// newID gives an id whose application is killed when the test ends.
func (d *driver) newID() yarn.ApplicationID {
	id, _, err := d.rm.NewApplication(d.t.Context())
	require.NoError(d.t, err)
	d.t.Cleanup(func() { _ = d.rm.Kill(context.Background(), id, "") })
	return id
}

func wireID(id yarn.ApplicationID) *yarnpb.ApplicationID {
	return &yarnpb.ApplicationID{ClusterTimestamp: &id.ClusterTimestamp, Number: &id.Number}
}

func size(memoryMB int64, vcores int32) *yarnpb.Resource {
	return &yarnpb.Resource{MemoryMb: &memoryMB, Vcores: &vcores}
}

type change = func(*yarnpb.Submission)

func unmanaged(s *yarnpb.Submission) { s.Unmanaged = new(true) }
func inQueue(name string) change     { return func(s *yarnpb.Submission) { s.Queue = &name } }

func sized(memoryMB int64, vcores int32) change {
	return func(s *yarnpb.Submission) { s.Resource = size(memoryMB, vcores) }
}

// submit sends an application that sleeps, changed as given, on the bare protocol.
func (d *driver) submit(changes ...change) (yarn.ApplicationID, error) {
	id := d.newID()
	submission := &yarnpb.Submission{Id: wireID(id), Resource: size(1024, 1), Master: &yarnpb.LaunchContext{Commands: []string{"sleep 600"}}}
	for _, change := range changes {
		change(submission)
	}
	return id, d.call("submitApplication", &yarnpb.SubmitRequest{Submission: submission}, &yarnpb.Empty{})
}

func (d *driver) await(id yarn.ApplicationID, done func(yarn.ApplicationReport) bool) yarn.ApplicationReport {
	ctx, cancel := context.WithTimeout(d.t.Context(), 3*time.Minute)
	defer cancel()
	return must(d.rm.Await(ctx, id, done))(d)
}

func (d *driver) awaitEnd(id yarn.ApplicationID) yarn.ApplicationReport {
	return d.await(id, func(yarn.ApplicationReport) bool { return false })
}

func (d *driver) awaitPhrase(id yarn.ApplicationID, phrase string) yarn.ApplicationReport {
	return d.await(id, func(r yarn.ApplicationReport) bool { return strings.Contains(r.Diagnostics, phrase) })
}

func (d *driver) sayReport(r yarn.ApplicationReport) {
	d.say(r.State, r.FinalStatus, "attempt", r.Attempt.Number, r.Name, r.Type, r.User, r.Queue, r.Priority, r.Tags, r.Progress,
		r.Host, r.RPCPort, r.TrackingURL, r.OriginalTrackingURL, r.NodeLabel, r.MasterNodeLabel, r.Diagnostics)
}

// sayOutcome submits, and says the refusal or else the last report.
func sayOutcome(changes ...change) func(*driver) {
	return func(d *driver) {
		id, err := d.submit(changes...)
		if err == nil {
			d.sayReport(d.awaitEnd(id))
			return
		}
		_, afterwards := d.rm.Report(d.t.Context(), id)
		d.say(err, yarn.IsNotFound(afterwards))
	}
}
