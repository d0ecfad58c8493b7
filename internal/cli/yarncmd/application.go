package yarncmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
)

func applicationCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "application OPTION…",
		Aliases: []string{"app"},
		Short:   "List, describe, kill or change applications",
		Long: `List, describe, kill or change applications.

  -list [-appStates ALL|STATE,…] [-appTypes TYPE,…] [-appTags TAG,…]
  -status ID
  -kill ID…
  -appId ID -changeQueue QUEUE, or -movetoqueue ID -queue QUEUE
  -appId ID -updatePriority N
  -appId ID -updateLifetime SECONDS     counted from now`,
		Example: "  bobbin yarn application -list -appStates ALL",
	}
	appID, types := []option{{"appId", 1, 1}}, option{"appTypes", 1, many}
	verbs := []verb{
		{option{"status", 1, 1}, []option{types}, applicationStatus},
		{option{"list", 0, 0}, []option{types, {"appStates", 1, many}, {"appTags", 1, many}}, listApplications},
		{option{"kill", 1, many}, nil, killApplications},
		{option{"movetoqueue", 1, 1}, []option{{"queue", 1, 1}}, moveToQueue},
		{option{"changeQueue", 1, 1}, appID, withAppID(move)},
		{option{"updatePriority", 1, 1}, appID, withAppID(updatePriority)},
		{option{"updateLifetime", 1, 1}, appID, withAppID(updateLifetime)},
	}
	for _, name := range []string{"launch", "start", "stop", "save", "destroy", "flex", "upgrade", "decommission", "enableFastLaunch"} {
		verbs = append(verbs, verb{option{name, 0, many}, nil, func(*session) error {
			return misuse("-%s is for YARN services, which bobbin does not manage", name)
		}})
	}
	return withVerbs(cmd, verbs...)
}

func listApplications(s *session) error {
	filter := yarn.ApplicationFilter{States: yarn.States(), Tags: s.list("appTags")}
	for _, kind := range s.list("appTypes") {
		filter.Types = append(filter.Types, strings.ToUpper(kind))
	}
	if !slices.ContainsFunc(s.list("appStates"), func(state string) bool { return strings.EqualFold(state, "ALL") }) {
		var invalid error
		if filter.States, invalid = states(s, "appStates", yarn.States()); invalid != nil {
			return s.fail("The application state %v is invalid.\nThe valid application state can be one of the following: ALL,%s", invalid, joined(yarn.States(), ","))
		}
	}
	if len(filter.States) == 0 {
		filter.States = []yarn.State{yarn.StateSubmitted, yarn.StateAccepted, yarn.StateRunning}
	}
	reports, err := s.rm.Applications(s.ctx, filter)
	if err != nil {
		return err
	}
	slices.SortFunc(reports, func(a, b yarn.ApplicationReport) int { return a.ID.Compare(b.ID) })
	s.say("Total number of applications (application-types: [%s], states: [%s] and tags: [%s]):%d",
		joined(filter.Types, ", "), joined(filter.States, ", "), joined(filter.Tags, ", "), len(reports))
	const layout = "%30v\t%20v\t%20v\t%10v\t%10v\t%18v\t%18v\t%15v\t%35v"
	s.row(layout, "Application-Id", "Application-Name", "Application-Type", "User", "Queue", "State", "Final-State", "Progress", "Tracking-URL")
	for _, r := range reports {
		s.row(layout, r.ID, r.Name, r.Type, r.User, r.Queue, r.State, r.FinalStatus, percent(r.Progress), r.OriginalTrackingURL)
	}
	return s.result(listOf(reports))
}

func percent(fraction float32) string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.2f", 100*float64(fraction)), "0"), ".") + "%"
}

func applicationStatus(s *session) error {
	id, err := yarn.ParseApplicationID(s.values[0])
	if err != nil {
		return misuse("%w (bobbin does not look up YARN services by name)", err)
	}
	r, err := s.rm.Report(s.ctx, id)
	if yarn.IsNotFound(err) {
		return s.fail("Application with id '%s' doesn't exist in RM or Timeline Server.", s.values[0])
	} else if err != nil {
		return err
	}
	const seconds = "%d MB-seconds, %d vcore-seconds"
	s.say("Application Report : ")
	s.fields("Application-Id", r.ID, "Application-Name", r.Name, "Application-Type", r.Type, "User", r.User, "Queue", r.Queue,
		"Application Priority", r.Priority, "Start-Time", millis(r.Started), "Finish-Time", millis(r.Finished), "Progress", percent(r.Progress),
		"State", r.State, "Final-State", r.FinalStatus, "Tracking-URL", r.OriginalTrackingURL, "RPC Port", r.RPCPort, "AM Host", r.Host,
		"Aggregate Resource Allocation", fmt.Sprintf(seconds, r.Usage.MemorySeconds, r.Usage.VCoreSeconds),
		"Aggregate Resource Preempted", fmt.Sprintf(seconds, r.Usage.PreemptedMemorySeconds, r.Usage.PreemptedVCoreSeconds),
		"Log Aggregation Status", cmp.Or(r.LogStatus, "N/A"), "Diagnostics", r.Diagnostics, "Unmanaged Application", r.Unmanaged,
		"Application Node Label Expression", cmp.Or(r.NodeLabel, "null"), "AM container Node Label Expression", cmp.Or(r.MasterNodeLabel, "null"))
	expiry, remaining := r.Lifetime.Text()
	s.say("\tTimeoutType : LIFETIME\tExpiryTime : %s\tRemainingTime : %dseconds\n", expiry, remaining)
	return s.result(r)
}

// killApplications succeeds if any of the applications exists, as Hadoop's does.
func killApplications(s *session) error {
	var killed []yarn.ApplicationReport
	var absent error
	for _, text := range s.values {
		id, err := yarn.ParseApplicationID(text)
		if err != nil {
			return err
		}
		report, err := kill(s, id)
		if yarn.IsNotFound(err) {
			absent = s.fail("Application with id '%s' doesn't exist in RM.", text)
		} else if err != nil {
			return err
		} else {
			killed = append(killed, report)
		}
	}
	if len(killed) == 0 {
		return absent
	}
	return s.result(killed)
}

func kill(s *session, id yarn.ApplicationID) (yarn.ApplicationReport, error) {
	report, err := s.rm.Report(s.ctx, id)
	if err != nil || s.hasFinished(report) {
		return report, err
	}
	s.say("Killing application %s", id)
	if err := s.rm.Kill(s.ctx, id, ""); err != nil {
		return report, err
	}
	return s.rm.Report(s.ctx, id)
}

func (s *session) hasFinished(report yarn.ApplicationReport) bool {
	if report.State.Ended() {
		s.say("Application %s has already finished ", report.ID)
	}
	return report.State.Ended()
}

// change is something done to an application, given one value. For --json, the report afterwards is the result.
type change func(s *session, id yarn.ApplicationID, value string) error

func (apply change) to(s *session, idText, value string) error {
	id, err := yarn.ParseApplicationID(idText)
	if err == nil {
		err = apply(s, id, value)
	}
	if err != nil || !s.asJSON {
		return err
	}
	report, err := s.rm.Report(s.ctx, id)
	if err != nil {
		return err
	}
	return command.PrintJSON(s.out, report)
}

func withAppID(apply change) func(*session) error {
	return func(s *session) error {
		id, err := s.required("appId")
		if err != nil {
			return err
		}
		return apply.to(s, id, s.values[0])
	}
}

func moveToQueue(s *session) error {
	queue, err := s.required("queue")
	if err != nil {
		return err
	}
	return change(move).to(s, s.values[0], queue)
}

func move(s *session, id yarn.ApplicationID, queue string) error {
	report, err := s.rm.Report(s.ctx, id)
	if err != nil || s.hasFinished(report) {
		return err
	}
	s.say("Moving application %s to queue %s", id, queue)
	if err := s.rm.Move(s.ctx, id, queue); err != nil {
		return err
	}
	s.say("Successfully completed move.")
	return nil
}

func updatePriority(s *session, id yarn.ApplicationID, value string) error {
	wanted, err := strconv.ParseInt(value, 10, 32)
	if err != nil {
		return fmt.Errorf("-updatePriority takes a whole number, not %q", value)
	}
	s.say("Updating priority of an application %s", id)
	switch got, err := s.rm.SetPriority(s.ctx, id, int32(wanted)); {
	case err != nil:
		return err
	case got == int32(wanted):
		s.say("Successfully updated the application %s with priority '%s'", id, value)
	default:
		s.say("Updated priority of an application  %s to cluster max priority OR keeping old priority as application is in final states", id)
	}
	return nil
}

func updateLifetime(s *session, id yarn.ApplicationID, value string) error {
	seconds, err := strconv.ParseInt(value, 10, 32)
	if err != nil {
		return fmt.Errorf("-updateLifetime takes a number of seconds, not %q", value)
	}
	wanted := time.Now().Add(time.Duration(seconds) * time.Second).Truncate(time.Millisecond)
	s.say("Updating timeout for given timeoutType: LIFETIME of an application %s", id)
	switch got, err := s.rm.SetExpiry(s.ctx, id, wanted); {
	case err != nil:
		return err
	case got.Equal(wanted):
		s.say("Successfully updated LIFETIME of an application %s. New expiry time is %s", id, got.Format(yarn.ExpiryLayout))
	default:
		s.say("Updated lifetime of an application  %s to queue max/default lifetime. New expiry time is %s", id, got.Format(yarn.ExpiryLayout))
	}
	return nil
}
