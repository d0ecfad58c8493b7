//go:build hadoop

package yarn

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

const launched = "waiting for AM container to Register with RM"

func TestBadSubmissionsEndAlike(t *testing.T) {
	t.Parallel()
	attempts := func(n int32) change {
		return func(s *yarnpb.Submission) { s.MaxAttempts, s.Master.Commands = &n, []string{"exit 3"} }
	}
	for name, c := range map[string]struct {
		change change
		phrase string
	}{
		"unknown queue":   {inQueue("nowhere"), "to unknown queue: nowhere"},
		"parent queue":    {inQueue("root"), "to non-leaf queue : root"},
		"empty queue":     {inQueue(""), "queue is null or empty"},
		"too much memory": {sized(8193, 1), "greater than maximum allowed allocation. Requested resource type=[memory-mb]"},
		"too many cores":  {sized(1024, 5), "type=[vcores]"},
		"negative memory": {sized(-1, 1), "is less than 0"},
		"no resource":     {func(s *yarnpb.Submission) { s.Resource = nil }, "no resources requested"},
		"0 MB runs":       {func(s *yarnpb.Submission) { sized(0, 0)(s); attempts(1)(s) }, "exitCode: 3"},
		"node label":      {func(s *yarnpb.Submission) { s.NodeLabel = new("gpu") }, "node label not enabled"},
		"too many tags":   {func(s *yarnpb.Submission) { s.Tags = strings.Split("abcdefghijk", "") }, "Too many applicationTags"},
		"tag not ASCII":   {func(s *yarnpb.Submission) { s.Tags = []string{"é"} }, "only have ASCII"},
		"no lifetime":     {lifetime(0), "Invalid application timeout"},
		"1 attempt":       {attempts(1), "failed 1 times (global limit =2; local limit is =1) due to AM Container for"},
		"0 attempts":      {attempts(0), "failed 2 times due to AM Container for"},
		"5 attempts":      {attempts(5), "failed 2 times due to AM Container for"},
		"long type":       {func(s *yarnpb.Submission) { s.Type, s.Queue = new(strings.Repeat("t", 30)), new("x") }, " tttttttttttttttttttt "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			usual(t).alike(t, sayOutcome(c.change), c.phrase)
		})
	}
}

func lifetime(seconds int64) change {
	return func(s *yarnpb.Submission) {
		s.Timeouts = []*yarnpb.TimeoutEntry{{Type: yarnpb.TimeoutType_TIMEOUT_LIFETIME.Enum(), Seconds: &seconds}}
	}
}

func TestUnknownIDsAreRefusedAlike(t *testing.T) {
	t.Parallel()
	usual(t).alike(t, func(d *driver) {
		ctx, id := t.Context(), d.newID()
		attempt := yarn.AttemptID{Application: id, Number: 1}
		container := yarn.ContainerID{Attempt: attempt, Number: 1}
		_, report := d.rm.Report(ctx, id)
		_, attempts := d.rm.Attempts(ctx, id)
		_, containers := d.rm.Containers(ctx, attempt)
		d.say(report, attempts, containers, d.rm.Kill(ctx, id, ""), d.rm.Move(ctx, id, "default"), d.rm.Signal(ctx, container, "OUTPUT_THREAD_DUMP"))
		d.say(d.rm.Queue(ctx, "nowhere"))
	}, "ApplicationNotFoundException: Application with id 'application_ID' doesn't exist in RM", "Trying to kill an absent application")
}

func TestALiveApplicationIsControlledAlike(t *testing.T) {
	t.Parallel()
	usual(t).alike(t, func(d *driver) {
		ctx, id := t.Context(), must(d.submit())(d)
		d.sayReport(d.awaitPhrase(id, launched))
		again := func(s *yarnpb.Submission) { s.Id, s.Name = wireID(id), new("again") }
		_, err := d.submit(again)
		d.say(err, d.rm.Move(ctx, id, "root"), d.rm.Move(ctx, id, "nowhere"))
		d.say(d.rm.SetPriority(ctx, id, 5))
		_, err = d.rm.SetExpiry(ctx, id, time.Now().Add(-time.Hour))
		_, noAttempt := d.rm.Attempt(ctx, yarn.AttemptID{Application: id, Number: 7})
		d.say(err, noAttempt)
		for _, c := range must(d.rm.Containers(ctx, yarn.AttemptID{Application: id, Number: 1}))(d) {
			c.Created = time.Time{}
			d.say(c)
		}
		for range 2 {
			var killed yarnpb.KillResponse
			d.say(d.call("forceKillApplication", &yarnpb.KillRequest{Id: wireID(id), Diagnostics: new(" why ")}, &killed), killed.GetCompleted())
			d.sayReport(d.awaitEnd(id))
		}
		_, err = d.submit(again)
		d.say(err, d.rm.Move(ctx, id, "default"), d.awaitEnd(id).Name)
	}, "ACCEPTED UNDEFINED attempt 1 N/A YARN", launched, "<nil> false\nKILLED", "<nil> true\nKILLED", "at 127.0.0.1 with diagnostic message: why")
}

func TestAnIDThatWasNeverIssuedIsTaken(t *testing.T) {
	t.Parallel()
	usual(t).alike(t, func(d *driver) {
		id := yarn.ApplicationID{ClusterTimestamp: 1e12, Number: rand.Int32()}
		_, err := d.submit(unmanaged, lifetime(1), func(s *yarnpb.Submission) { s.Id = wireID(id) })
		d.say(err)
		d.sayReport(d.awaitEnd(id))
	}, "exceeded the lifetime period")
}
