package yarncmd

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/logformat"
)

const absent = " with id '%s' doesn't exist in RM or Timeline Server."

func attemptCommand() *cobra.Command {
	return withVerbs(&cobra.Command{
		Use:     "applicationattempt -list APP_ID | -status ATTEMPT_ID | -fail ATTEMPT_ID",
		Short:   "List, describe or fail an application's attempts",
		Example: "  bobbin yarn applicationattempt -list application_1700000000000_0001",
	},
		verb{option{"status", 1, 1}, nil, attemptStatus},
		verb{option{"list", 1, 1}, nil, listAttempts},
		verb{option{"fail", 1, 1}, nil, failAttempt},
	)
}

func containerCommand() *cobra.Command {
	return withVerbs(&cobra.Command{
		Use:     "container -list ATTEMPT_ID | -status CONTAINER_ID | -signal CONTAINER_ID [SIGNAL]",
		Short:   "List, describe or signal running containers",
		Long:    "List, describe or signal running containers. SIGNAL is OUTPUT_THREAD_DUMP (the default), GRACEFUL_SHUTDOWN or FORCEFUL_SHUTDOWN.",
		Example: "  bobbin yarn container -list appattempt_1700000000000_0001_000001",
	},
		verb{option{"status", 1, 1}, nil, containerStatus},
		verb{option{"list", 1, 1}, nil, listContainers},
		verb{option{"signal", 1, 2}, nil, signalContainer},
		verb{option{"shell", 0, many}, nil, func(*session) error { return misuse("bobbin cannot open a shell in a container") }},
	)
}

func listAttempts(s *session) error {
	id, err := yarn.ParseApplicationID(s.values[0])
	if err != nil {
		return err
	}
	reports, err := s.rm.Attempts(s.ctx, id)
	if err != nil {
		return err
	}
	const layout = "%30v\t%20v\t%35v\t%35v"
	s.say("Total number of application attempts :%d", len(reports))
	s.row(layout, "ApplicationAttempt-Id", "State", "AM-Container-Id", "Tracking-URL")
	for _, r := range reports {
		s.row(layout, r.ID, r.State, masterOf(r), r.TrackingURL)
	}
	return s.result(listOf(reports))
}

func masterOf(r yarn.AttemptReport) string {
	if r.MasterContainer == (yarn.ContainerID{}) {
		return "N/A"
	}
	return r.MasterContainer.String()
}

func attemptStatus(s *session) error {
	id, err := yarn.ParseAttemptID(s.values[0])
	if err != nil {
		return err
	}
	r, err := s.rm.Attempt(s.ctx, id)
	switch {
	case yarn.IsNotFound(err):
		return s.fail("Application for AppAttempt"+absent, s.values[0])
	case exception.AttemptNotFound.Matches(err):
		return s.fail("Application Attempt"+absent, s.values[0])
	case err != nil:
		return err
	}
	s.say("Application Attempt Report : ")
	s.fields("ApplicationAttempt-Id", r.ID, "State", r.State, "AMContainer", masterOf(r), "Tracking-URL", r.TrackingURL,
		"RPC Port", r.RPCPort, "AM Host", r.Host, "Diagnostics", r.Diagnostics)
	return s.result(r)
}

func failAttempt(s *session) error {
	id, err := yarn.ParseAttemptID(s.values[0])
	if err != nil {
		return err
	}
	s.say("Failing attempt %s of application %s", id, id.Application)
	if err := s.rm.FailAttempt(s.ctx, id); err != nil {
		return err
	}
	return s.result(map[string]any{"failed": id})
}

func listContainers(s *session) error {
	id, err := yarn.ParseAttemptID(s.values[0])
	if err != nil {
		return misuse("%w (bobbin does not look up YARN services by name)", err)
	}
	reports, err := s.rm.Containers(s.ctx, id)
	if err != nil {
		return err
	}
	slices.SortFunc(reports, func(a, b yarn.ContainerReport) int { return cmp.Compare(a.ID.String(), b.ID.String()) })
	const layout = "%30v\t%20v\t%20v\t%20v\t%20v\t%20v\t%35v"
	s.say("Total number of containers :%d", len(reports))
	s.row(layout, "Container-Id", "Start Time", "Finish Time", "State", "Host", "Node Http Address", "LOG-URL")
	for _, r := range reports {
		s.row(layout, r.ID, date(r.Created), date(r.Finished), r.State, r.Node, cmp.Or(r.NodeURL, "N/A"), r.LogURL)
	}
	return s.result(listOf(reports))
}

func date(t time.Time) string {
	if t.IsZero() {
		return "N/A"
	}
	return t.Format(logformat.TimeLayout)
}

func containerStatus(s *session) error {
	id, err := yarn.ParseContainerID(s.values[0])
	if err != nil {
		return err
	}
	r, err := s.rm.Container(s.ctx, id)
	switch {
	case yarn.IsNotFound(err):
		return s.fail("Application for Container"+absent, s.values[0])
	case exception.AttemptNotFound.Matches(err):
		return s.fail("Application Attempt for Container"+absent, s.values[0])
	case exception.ContainerNotFound.Matches(err):
		return s.fail("Container"+absent, s.values[0])
	case err != nil:
		return err
	}
	s.say("Container Report : ")
	s.fields("Container-Id", r.ID, "Start-Time", millis(r.Created), "Finish-Time", millis(r.Finished), "State", r.State,
		"Execution-Type", cmp.Or(r.ExecutionType, "null"), "LOG-URL", r.LogURL, "Host", r.Node, "NodeHttpAddress", cmp.Or(r.NodeURL, "N/A"),
		"ExposedPorts", r.ExposedPorts, "Diagnostics", cmp.Or(r.Diagnostics, "null"))
	return s.result(r)
}

func signalContainer(s *session) error {
	id, err := yarn.ParseContainerID(s.values[0])
	if err != nil {
		return err
	}
	signal := append(s.values, "OUTPUT_THREAD_DUMP")[1]
	s.say("Signalling container %s", id)
	if err := s.rm.Signal(s.ctx, id, signal); err != nil {
		return err
	}
	return s.result(map[string]any{"signalled": id, "signal": signal})
}
