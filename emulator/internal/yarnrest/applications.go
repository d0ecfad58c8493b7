package yarnrest

import (
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/epoch"
)

func (a *api) application(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	report, err := c.report(s)
	if err != nil {
		return rest.Reply{}, err
	}
	return rest.Document("app", a.describeApplication(s, c.user, report)), nil
}

func (a *api) applications(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	filter, err := c.filter(s)
	if err != nil {
		return rest.Reply{}, err
	}
	reports := s.Applications(c.user, filter)
	if status := yarn.FinalStatus(c.query("finalStatus")); status != "" {
		if !slices.Contains([]yarn.FinalStatus{yarn.FinalUndefined, yarn.FinalSucceeded, yarn.FinalFailed, yarn.FinalKilled, yarn.FinalEnded}, status) {
			return rest.Reply{}, noEnumConstant("FinalApplicationStatus", string(status))
		}
		reports = slices.DeleteFunc(reports, func(r yarn.ApplicationReport) bool { return r.FinalStatus != status })
	}
	describe := func(r yarn.ApplicationReport) rest.Object { return a.describeApplication(s, c.user, r) }
	return rest.Document("apps", rest.Fields("app", rest.List(reports, describe))), nil
}

func (c call) filter(s *scheduler.Scheduler) (f scheduler.Filter, err error) {
	f.Types, f.Tags, f.Users, f.Queues, f.Name = c.queryList("applicationTypes"), c.queryList("applicationTags"), c.queryList("user"), c.queryList("queue"), c.query("name")
	if f.States, err = c.states("state", "states"); err != nil {
		return f, err
	}
	for _, queue := range f.Queues {
		if _, known := s.Queue(queue); !known {
			return f, rest.BadRequest("Unknown queue: %s", queue)
		}
	}
	if f.Limit, err = c.number("limit", math.MaxInt64); err != nil {
		return f, err
	} else if f.Limit <= 0 {
		return f, rest.BadRequest("limit value must be greater then 0")
	}
	if f.StartedFrom, f.StartedTo, err = c.timeRange("startedTime"); err != nil {
		return f, err
	}
	f.FinishedFrom, f.FinishedTo, err = c.timeRange("finishedTime")
	return f, err
}

func (c call) states(names ...string) ([]yarn.State, error) {
	var states []yarn.State
	for _, word := range c.queryList(names...) {
		state := yarn.State(strings.ToUpper(word))
		if !slices.Contains(yarn.States(), state) {
			return nil, rest.BadRequest("Invalid application-state %s specified. It should be one of "+
				"[NEW, NEW_SAVING, SUBMITTED, ACCEPTED, RUNNING, FINISHED, FAILED, KILLED]", word)
		}
		states = append(states, state)
	}
	return states, nil
}

func (c call) number(name string, fallback int64) (int64, error) {
	if c.query(name) == "" {
		return fallback, nil
	}
	n, err := strconv.ParseInt(c.query(name), 10, 64)
	if err != nil {
		return 0, rest.BadRequest("%s value must be a number!", name)
	}
	return n, nil
}

func (c call) timeRange(name string) (from, to time.Time, err error) {
	begin, err := c.number(name+"Begin", 0)
	if err != nil {
		return from, to, err
	}
	switch end, err := c.number(name+"End", math.MaxInt64); {
	case err != nil:
		return from, to, err
	case begin < 0:
		return from, to, rest.BadRequest("%sBegin must be greater than 0", name)
	case end < begin:
		return from, to, rest.BadRequest("%sEnd must be greater than %[1]sBegin", name)
	default:
		return resourcemanager.TimeBound(begin), resourcemanager.TimeBound(max(end, 1)), nil
	}
}

func statistics(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	states, err := c.states("states")
	if err != nil {
		return rest.Reply{}, err
	}
	if len(states) == 0 {
		states = yarn.States()
	}
	types, label := c.queryList("applicationTypes"), "*"
	if len(types) > 1 {
		return rest.Reply{}, rest.BadRequest("# of applicationTypes = %d, we temporarily support at most one applicationType", len(types))
	} else if len(types) == 1 {
		label = strings.ToLower(types[0])
	}
	counts := map[yarn.State]int{}
	for _, report := range s.Applications(c.user, scheduler.Filter{ApplicationFilter: yarn.ApplicationFilter{Types: types}}) {
		counts[report.State]++
	}
	return rest.Document("appStatInfo", rest.Fields("statItem", rest.List(states, func(state yarn.State) rest.Object {
		return rest.Fields("state", state, "type", label, "count", counts[state])
	}))), nil
}

func (a *api) describeApplication(s *scheduler.Scheduler, user string, r yarn.ApplicationReport) rest.Object {
	ui := "ApplicationMaster"
	if r.State == yarn.StateAccepted || r.Attempt.Number < 1 {
		ui = "UNASSIGNED"
	} else if r.State.Ended() {
		ui = "History"
	}
	fields := rest.Fields("id", r.ID, "user", r.User, "name", r.Name, "queue", r.Queue, "state", r.State, "finalStatus", r.FinalStatus,
		"progress", 100*r.Progress, "trackingUI", ui)
	if ui != "UNASSIGNED" {
		fields = fields.With("trackingUrl", r.TrackingURL)
	}
	fields = fields.With("diagnostics", r.Diagnostics, "clusterId", s.ClusterTimestamp(), "applicationType", r.Type,
		"applicationTags", strings.Join(r.Tags, ","), "priority", r.Priority,
		"startedTime", epoch.Millis(r.Started), "launchTime", epoch.Millis(r.Launched),
		"finishedTime", epoch.Millis(r.Finished), "elapsedTime", a.elapsed(r.Started, r.Finished))
	if attempts, _ := s.Attempts(user, r.ID); len(attempts) > 0 {
		fields = append(fields, a.masterFields(attempts[len(attempts)-1], r.User)...)
	}
	fields = append(fields, usageFields(r.Usage)...)
	if r.LogStatus != "" {
		fields = fields.With("logAggregationStatus", r.LogStatus)
	}
	return fields.With("unmanagedApplication", r.Unmanaged, "amNodeLabelExpression", "", "timeouts", timeoutsReply(r).Body)
}

func (a *api) elapsed(start, end time.Time) int64 {
	if end.IsZero() {
		end = a.env.Clock.Now()
	}
	return end.UnixMilli() - start.UnixMilli()
}

func (a *api) masterFields(at scheduler.AttemptDetail, owner string) (fields rest.Object) {
	if at.MasterNode >= 0 {
		web := a.env.NodeAddress(env.NodeWeb, at.MasterNode)
		fields = fields.With("amContainerLogs", scheduler.LogURL(web.String(), at.MasterContainer, owner), "amHostHttpAddress", web,
			"masterNodeId", a.env.NodeAddress(env.NodeRPC, at.MasterNode))
	}
	if at.Host != scheduler.NotAvailable && at.RPCPort > 0 {
		fields = fields.With("amRPCAddress", net.JoinHostPort(at.Host, strconv.Itoa(at.RPCPort)))
	}
	return fields
}

func usageFields(u yarn.Usage) rest.Object {
	// Jersey writes a map's entries as two fields of the same name, and its numbers as strings.
	entry := func(key string, n int64) rest.Object {
		return rest.Fields("key", key, "value", strconv.FormatInt(n, 10))
	}
	return rest.Fields(
		"allocatedMB", u.Used.MemoryMB, "allocatedVCores", u.Used.VCores, "reservedMB", u.Reserved.MemoryMB, "reservedVCores", u.Reserved.VCores,
		"runningContainers", u.Containers, "memorySeconds", u.MemorySeconds, "vcoreSeconds", u.VCoreSeconds,
		"queueUsagePercentage", u.QueuePercent, "clusterUsagePercentage", u.ClusterPercent,
		"resourceSecondsMap", rest.Fields("entry", entry("memory-mb", u.MemorySeconds), "entry", entry("vcores", u.VCoreSeconds)),
		"preemptedResourceMB", 0, "preemptedResourceVCores", 0, "numNonAMContainerPreempted", 0, "numAMContainerPreempted", 0,
		"preemptedMemorySeconds", 0, "preemptedVcoreSeconds", 0, "preemptedResourceSecondsMap", rest.Object{},
	)
}
