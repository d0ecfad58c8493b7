package scheduler

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

// Registration is a master's first word.
type Registration struct {
	Host        string
	Port        int
	TrackingURL string
	InProcess   bool // it runs inside the emulator, and sends no heartbeats
}

// Welcome is the answer to a Registration.
type Welcome struct {
	Queue       string
	Maximum     yarn.Resource
	CountsCores bool
	ACLs        map[yarn.Access]string
	Inherited   []Container // from earlier attempts
	NewNodes    []int       // for which the master needs a token
}

// Heartbeat is a master's periodic call.
type Heartbeat struct {
	ResponseID             int32 // of the last Allocation that it received
	Progress               float32
	TrackingURL            string
	Asks                   []Ask
	Releases               []yarn.ContainerID
	Blacklist, Unblacklist []string
}

// Allocation is the answer to a Heartbeat.
type Allocation struct {
	ResponseID   int32
	Granted      []Container
	Ended        []Completion
	NewNodes     []int // for which the master needs a token
	ChangedNodes []yarn.NodeReport
	Headroom     yarn.Resource
	ClusterNodes int
	Priority     int32
}

// liveAttempt is nil unless the attempt is one whose master may call.
func (s *Scheduler) liveAttempt(id yarn.AttemptID) *attempt {
	if app := s.applications[id.Application]; app != nil && app.current() != nil && app.current().id == id && app.current().live() {
		return app.current()
	}
	return nil
}

// MasterUser gives the owner of an attempt whose master may call.
func (s *Scheduler) MasterUser(id yarn.AttemptID) (user string, live bool) {
	if at := s.liveAttempt(id); at != nil {
		return at.app.user, true
	}
	return "", false
}

// Register turns the application RUNNING.
func (s *Scheduler) Register(id yarn.AttemptID, r Registration) (Welcome, error) {
	at := s.liveAttempt(id)
	if at == nil || at.state == yarn.AttemptScheduled {
		return Welcome{}, invalidMasterRequest.Errorf("Application doesn't exist in cache %s", id)
	}
	app := at.app
	if at.registered && (!app.Unmanaged || !app.KeepContainers) {
		return Welcome{}, invalidMasterRequest.Errorf("Application Master is already registered : %s", app.ID)
	}
	at.registered, at.inProcess, at.lastAnswer = true, r.InProcess, Allocation{}
	at.host, at.port, at.trackingURL = r.Host, r.Port, orNotAvailable(r.TrackingURL)
	at.state, app.state = yarn.AttemptRunning, yarn.StateRunning
	s.heard(at)

	welcome := Welcome{Queue: app.queue.path, Maximum: s.maximumIn(app.queue), CountsCores: s.countsCores, ACLs: app.Master.ACLs}
	if app.KeepContainers {
		clear(at.knownNodes)
		inherited := slices.DeleteFunc(inOrder(app.containers), func(c *container) bool { return c == at.master || slices.Contains(at.granted, c) })
		welcome.Inherited, welcome.NewNodes = at.handOver(inherited)
	}
	return welcome, nil
}

func (s *Scheduler) heard(at *attempt) { at.expires = s.deadline(s.masterExpiry) }

func (at *attempt) handOver(containers []*container) (handed []Container, newNodes []int) {
	for _, c := range containers {
		handed = append(handed, c.Container)
		if !at.knownNodes[c.Node] {
			at.knownNodes[c.Node] = true
			newNodes = append(newNodes, c.Node)
		}
	}
	return handed, newNodes
}

// Allocate takes a heartbeat. What it asks for is in the same answer, if there is room.
func (s *Scheduler) Allocate(id yarn.AttemptID, beat Heartbeat) (Allocation, error) {
	at := s.liveAttempt(id)
	if at == nil {
		return Allocation{}, exception.AttemptNotFound.Errorf("Application attempt %s doesn't exist in ApplicationMasterService cache.", id)
	}
	s.heard(at)
	next := (beat.ResponseID + 1) & math.MaxInt32
	switch last := at.lastAnswer.ResponseID; {
	case !at.registered:
		return Allocation{}, masterNotRegistered.Errorf("AM is not registered for known application attempt: %s "+
			"or RM had restarted after AM registered.  AM should re-register.", id)
	case next == last: // the master missed that answer
		return at.lastAnswer, nil
	case beat.ResponseID != last:
		return Allocation{}, invalidMasterRequest.Errorf("Invalid responseId in AllocateRequest from application attempt: %s "+
			"expect responseId to be %d but get %d", id, last, beat.ResponseID)
	}
	if at.state == yarn.AttemptRunning {
		if err := s.checkHeartbeat(at, beat); err != nil {
			return Allocation{}, err
		}
		s.applyHeartbeat(at, beat)
	}
	at.lastAnswer = s.answer(at, next)
	return at.lastAnswer, nil
}

func (s *Scheduler) checkHeartbeat(at *attempt, beat Heartbeat) error {
	maximum := s.maximumIn(at.app.queue)
	for _, ask := range beat.Asks {
		if err := s.checkAsk(ask, maximum); err != nil {
			return err
		}
	}
	if slices.Contains(beat.Blacklist, Anywhere) {
		return invalidBlacklist.Errorf("Cannot add * to the blacklist!")
	}
	for _, id := range beat.Releases {
		if id.Attempt != at.id && !at.app.KeepContainers {
			return invalidRelease.Errorf("Cannot release container : %s not belonging to this application attempt : %s", id, at.id)
		}
	}
	return nil
}

func (s *Scheduler) applyHeartbeat(at *attempt, beat Heartbeat) {
	s.Progress(at.id, beat.Progress)
	at.trackingURL = cmp.Or(beat.TrackingURL, at.trackingURL)
	for _, location := range beat.Blacklist {
		at.blacklist[location] = true
	}
	for _, location := range beat.Unblacklist {
		delete(at.blacklist, location)
	}
	maximum := s.maximumIn(at.app.queue)
	for _, ask := range beat.Asks {
		ask.Size = s.normalize(ask.Size, maximum)
		at.want(ask)
	}
	at.dropMet()
	for _, id := range beat.Releases {
		if c := at.app.containers[id]; c != nil {
			s.revoke(c, yarn.ExitAborted, "Container released by application")
		}
	}
	s.schedule()
}

func (s *Scheduler) answer(at *attempt, responseID int32) Allocation {
	answer := Allocation{ResponseID: responseID, Ended: at.ended, Headroom: s.headroom(at.app), Priority: at.app.priority}
	answer.Granted, answer.NewNodes = at.handOver(at.granted)
	for _, index := range slices.Sorted(maps.Keys(at.changedNodes)) {
		answer.ChangedNodes = append(answer.ChangedNodes, s.nodeReport(s.nodes[index]))
	}
	answer.ClusterNodes = s.Metrics().Active
	at.granted, at.ended = nil, nil
	clear(at.changedNodes)
	return answer
}

// Progress takes a running attempt's, from 0 to 1.
func (s *Scheduler) Progress(id yarn.AttemptID, progress float32) {
	if at := s.liveAttempt(id); at != nil && at.state == yarn.AttemptRunning {
		at.progress = 0
		if progress > 0 { // and not NaN
			at.progress = min(progress, 1)
		}
	}
}

// Note sets a line that the reports of an attempt have before their diagnostics: what runs in place of a real master, or
// why nothing does.
func (s *Scheduler) Note(id yarn.AttemptID, note string) {
	if at := s.liveAttempt(id); at != nil {
		at.note = note
	}
}

// Finish unregisters a master, after which clients see FINISHED. Its containers stay until its own has ended.
func (s *Scheduler) Finish(id yarn.AttemptID, status yarn.FinalStatus, diagnostics, trackingURL string) error {
	if app := s.applications[id.Application]; app != nil && app.state.Ended() {
		return nil
	}
	at := s.liveAttempt(id)
	if at == nil {
		return invalidMasterRequest.Errorf("Application doesn't exist in cache %s", id)
	}
	if !at.registered {
		return masterNotRegistered.Errorf("Application Master is trying to unregister before registering for: %s", id.Application)
	}
	at.state, at.finalStatus, at.progress, at.demands = yarn.AttemptFinishing, status, 1, nil
	at.diagnostics, at.trackingURL, at.finished = lastOf(diagnostics), orNotAvailable(trackingURL), s.world.Now()
	s.heard(at)
	s.conclude(at.app, yarn.StateFinished, at.diagnostics)
	if at.app.Unmanaged {
		s.endAttempt(at, yarn.AttemptFinished)
		s.schedule()
	}
	return nil
}

func orNotAvailable(url string) string { return cmp.Or(strings.TrimSpace(url), NotAvailable) }
