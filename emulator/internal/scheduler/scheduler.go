// Package scheduler is the state of a ResourceManager with the Capacity Scheduler: queues, nodes, applications, attempts
// and containers. It has no socket, goroutine or lock. Each call places at once whatever it made room for, and leaves the
// work that nodes must do in Effects.
package scheduler

import (
	"container/list"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

// The exceptions that only a ResourceManager throws.
const (
	invalidResourceRequest exception.Class = "org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException"
	invalidLabelRequest    exception.Class = "org.apache.hadoop.yarn.exceptions.InvalidLabelResourceRequestException"
	invalidBlacklist       exception.Class = "org.apache.hadoop.yarn.exceptions.InvalidResourceBlacklistRequestException"
	invalidRelease         exception.Class = "org.apache.hadoop.yarn.exceptions.InvalidContainerReleaseException"
	invalidMasterRequest   exception.Class = "org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException"
	masterNotRegistered    exception.Class = "org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException"
)

// World is what the scheduler may ask of its surroundings.
type World interface {
	Now() time.Time
	// Groups are those that ACLs and queue mappings find a user in.
	Groups(user string) []string
	// WebURL is the ResourceManager's, such as http://127.0.0.1:8088.
	WebURL() string
	// NodeAddresses are a node's id and its web server, each as host:port.
	NodeAddresses(node int) (id, web string)
}

// Effect is work for the caller: a StartMaster, StopContainer, ApplicationEnded or ApplicationForgotten.
type Effect any

// StartMaster orders the launch of an attempt's first container.
type StartMaster struct {
	Container  Container
	Submission *yarn.Submission
	Submitted  time.Time
}

// StopContainer orders the end of a container whose resources are already given back.
type StopContainer struct {
	ID          yarn.ContainerID
	Node        int
	ExitStatus  int
	Diagnostics string
}

// ApplicationEnded tells the nodes that an application used that it has no container left.
type ApplicationEnded struct {
	ID    yarn.ApplicationID
	Nodes []int
}

// ApplicationForgotten says that an application has made room for newer ones.
type ApplicationForgotten struct {
	ID    yarn.ApplicationID
	Nodes []int
}

// Scheduler is not safe for concurrent use.
type Scheduler struct {
	world World
	settings
	site *conf.Conf

	root   *queue
	queues map[string][]*queue // by path, and by short name, which several can share
	nodes  []*node
	total  yarn.Resource // of the nodes that are usable

	timestamp    int64
	lastNumber   int32
	applications map[yarn.ApplicationID]*application
	arrivals     list.List      // of *application, oldest first
	arrived      int64          // orders the applications in a queue
	completed    []*application // oldest first
	containers   map[yarn.ContainerID]*container

	effects []Effect
	wake    time.Time // nothing expires before this
}

// New reads the scheduler's settings. The user who runs it is always an administrator.
func New(site *conf.Conf, daemonUser string, started time.Time, world World) (*Scheduler, error) {
	s := &Scheduler{
		world:        world,
		site:         site,
		queues:       map[string][]*queue{},
		timestamp:    started.UnixMilli(),
		applications: map[yarn.ApplicationID]*application{},
		containers:   map[yarn.ContainerID]*container{},
	}
	r := site.Reader()
	s.settings = readSettings(r, daemonUser)
	s.root = s.readQueue(r, nil, "root", queuePrefix+"root.")
	return s, r.Err()
}

// Effects returns the work that has gathered since it was last called, in order.
func (s *Scheduler) Effects() []Effect {
	effects := s.effects
	s.effects = nil
	return effects
}

// ClusterTimestamp is the first number in application ids.
func (s *Scheduler) ClusterTimestamp() int64 { return s.timestamp }

// NewApplication issues an id.
func (s *Scheduler) NewApplication() yarn.ApplicationID {
	s.lastNumber++
	return yarn.ApplicationID{ClusterTimestamp: s.timestamp, Number: s.lastNumber}
}

// Forget kills and drops every application, as a restart without recovery does. Later ids have a later timestamp, so
// that nothing left of the old applications can be taken for a new one's.
func (s *Scheduler) Forget() {
	s.withdrawWaiting()
	for app := range s.all() {
		if app.finishing() {
			s.endAttempt(app.current(), yarn.AttemptFinished)
		}
		s.kill(app, "The ResourceManager was restarted.")
	}
	s.trimCompleted(0)
	for q := range s.root.tree() {
		q.counts = counts{}
	}
	s.renumber()
}

func (s *Scheduler) renumber() {
	s.timestamp = max(s.timestamp+1, s.world.Now().UnixMilli())
	s.lastNumber = 0
}

// withdrawWaiting empties the queues' waiting lists in one go.
func (s *Scheduler) withdrawWaiting() {
	for q := range s.root.tree() {
		q.waiting = nil
	}
}

// Recover is a restart that keeps applications and containers: every master has to register again.
func (s *Scheduler) Recover() {
	s.renumber()
	for app := range s.all() {
		if at := app.current(); at != nil && at.state == yarn.AttemptRunning && !at.inProcess {
			at.registered = false
			at.demands = nil
		}
	}
}
