package yarn

import "time"

// State is where an application is in its life.
type State string

// The states of an application.
const (
	StateNew       State = "NEW"
	StateNewSaving State = "NEW_SAVING"
	StateSubmitted State = "SUBMITTED"
	StateAccepted  State = "ACCEPTED"
	StateRunning   State = "RUNNING"
	StateFinished  State = "FINISHED"
	StateFailed    State = "FAILED"
	StateKilled    State = "KILLED"
)

// States lists every state, in the order of an application's life.
func States() []State {
	return []State{StateNew, StateNewSaving, StateSubmitted, StateAccepted, StateRunning, StateFinished, StateFailed, StateKilled}
}

// Ended reports whether the state is a last one. FINISHED is no success: the [FinalStatus] says how it went.
func (s State) Ended() bool { return s == StateFinished || s == StateFailed || s == StateKilled }

// FinalStatus is how an application ended, mostly in its master's words.
type FinalStatus string

// The final statuses of an application.
const (
	FinalUndefined FinalStatus = "UNDEFINED"
	FinalSucceeded FinalStatus = "SUCCEEDED"
	FinalFailed    FinalStatus = "FAILED"
	FinalKilled    FinalStatus = "KILLED"
	FinalEnded     FinalStatus = "ENDED"
)

// LogStatus says how far an application's logs are aggregated.
type LogStatus string

// The statuses of log aggregation.
const (
	LogsDisabled           LogStatus = "DISABLED"
	LogsNotStarted         LogStatus = "NOT_START"
	LogsRunning            LogStatus = "RUNNING"
	LogsRunningWithFailure LogStatus = "RUNNING_WITH_FAILURE"
	LogsSucceeded          LogStatus = "SUCCEEDED"
	LogsFailed             LogStatus = "FAILED"
	LogsTimedOut           LogStatus = "TIME_OUT"
)

// ApplicationReport is what the ResourceManager knows of an application.
type ApplicationReport struct {
	ID          ApplicationID `json:"id"`
	Attempt     AttemptID     `json:"attempt"` // the latest; its number is -1 if there never was one
	Name        string        `json:"name"`
	Type        string        `json:"type"`
	User        string        `json:"user"`
	Queue       string        `json:"queue"`
	Priority    int32         `json:"priority"`
	Tags        []string      `json:"tags,omitempty"`
	Unmanaged   bool          `json:"unmanaged,omitempty"`
	State       State         `json:"state"`
	FinalStatus FinalStatus   `json:"finalStatus"`
	Progress    float32       `json:"progress"` // from 0 to 1
	Diagnostics string        `json:"diagnostics"`

	Host                string `json:"host"`    // of the master, or N/A
	RPCPort             int    `json:"rpcPort"` // of the master, or -1
	TrackingURL         string `json:"trackingURL"`
	OriginalTrackingURL string `json:"originalTrackingURL"` // as the master gave it, without the proxy
	// ClientToken lets this user call the master of a Kerberized cluster. It is in Hadoop's Writable form.
	ClientToken []byte `json:"-"`

	Submitted time.Time `json:"submitted,omitzero"`
	Started   time.Time `json:"started,omitzero"`
	Launched  time.Time `json:"launched,omitzero"`
	Finished  time.Time `json:"finished,omitzero"`

	Usage           Usage     `json:"usage"`
	Lifetime        Lifetime  `json:"lifetime,omitzero"`
	LogStatus       LogStatus `json:"logStatus,omitempty"`
	NodeLabel       string    `json:"nodeLabel,omitempty"`
	MasterNodeLabel string    `json:"masterNodeLabel,omitempty"`
}

// Lifetime says when an application will be killed for running too long. Its zero value means never.
type Lifetime struct {
	Expires   time.Time     `json:"expires"`
	Remaining time.Duration `json:"remaining"`
}

// ExpiryLayout is how Hadoop writes the end of a lifetime.
const ExpiryLayout = "2006-01-02T15:04:05.000-0700"

// Text is the lifetime as Hadoop reports it: UNLIMITED and -1 if it has no end.
func (l Lifetime) Text() (expiry string, remainingSeconds int64) {
	if l.Expires.IsZero() {
		return "UNLIMITED", -1
	}
	return l.Expires.Format(ExpiryLayout), int64(l.Remaining / time.Second)
}

// Usage is what an application holds and has held. Hadoop gives -1 for the amounts of one that has ended.
type Usage struct {
	Containers             int      `json:"containers"`
	Used                   Resource `json:"used"`
	Reserved               Resource `json:"reserved"`
	Needed                 Resource `json:"needed"`
	MemorySeconds          int64    `json:"memorySeconds"`
	VCoreSeconds           int64    `json:"vcoreSeconds"`
	PreemptedMemorySeconds int64    `json:"preemptedMemorySeconds"`
	PreemptedVCoreSeconds  int64    `json:"preemptedVcoreSeconds"`
	QueuePercent           float32  `json:"queuePercent"`
	ClusterPercent         float32  `json:"clusterPercent"`
}

// ApplicationFilter narrows a list of applications. An empty field matches all.
type ApplicationFilter struct {
	States []State
	Types  []string
	Tags   []string
	Users  []string
	Queues []string
	Name   string
	Limit  int64
}

// AttemptState is where an attempt is in its life.
type AttemptState string

// The states of an attempt.
const (
	AttemptNew             AttemptState = "NEW"
	AttemptSubmitted       AttemptState = "SUBMITTED"
	AttemptScheduled       AttemptState = "SCHEDULED"
	AttemptAllocatedSaving AttemptState = "ALLOCATED_SAVING"
	AttemptAllocated       AttemptState = "ALLOCATED"
	AttemptLaunched        AttemptState = "LAUNCHED"
	AttemptRunning         AttemptState = "RUNNING"
	AttemptFinishing       AttemptState = "FINISHING"
	AttemptFinished        AttemptState = "FINISHED"
	AttemptFailed          AttemptState = "FAILED"
	AttemptKilled          AttemptState = "KILLED"
)

// AttemptReport is what the ResourceManager knows of an attempt.
type AttemptReport struct {
	ID                  AttemptID    `json:"id"`
	State               AttemptState `json:"state"`
	MasterContainer     ContainerID  `json:"masterContainer,omitzero"`
	Host                string       `json:"host"`
	RPCPort             int          `json:"rpcPort"`
	TrackingURL         string       `json:"trackingURL"`
	OriginalTrackingURL string       `json:"originalTrackingURL"`
	Diagnostics         string       `json:"diagnostics"`
	Started             time.Time    `json:"started,omitzero"`
	Finished            time.Time    `json:"finished,omitzero"`
}

// ContainerState is where a container is in its life.
type ContainerState string

// The states of a container.
const (
	ContainerNew      ContainerState = "NEW"
	ContainerRunning  ContainerState = "RUNNING"
	ContainerComplete ContainerState = "COMPLETE"
)

// The exit statuses that YARN gives a container whose process did not choose its own.
const (
	ExitInvalid                 = -1000 // not ended, or never started
	ExitAborted                 = -100  // released, or its node was lost
	ExitDisksFailed             = -101
	ExitPreempted               = -102
	ExitOverVirtualMemory       = -103
	ExitOverPhysicalMemory      = -104
	ExitKilledByMaster          = -105
	ExitKilledByResourceManager = -106
	ExitKilledAfterApplication  = -107
)

// ContainerReport is what the ResourceManager knows of a container.
type ContainerReport struct {
	ID          ContainerID    `json:"id"`
	State       ContainerState `json:"state"`
	Resource    Resource       `json:"resource"`
	Priority    int32          `json:"priority"`
	Node        string         `json:"node"`    // host:port
	NodeURL     string         `json:"nodeURL"` // of the node's web server, with its scheme
	LogURL      string         `json:"logURL"`
	ExitStatus  int            `json:"exitStatus"`
	Diagnostics string         `json:"diagnostics"`
	Created     time.Time      `json:"created,omitzero"`
	Finished    time.Time      `json:"finished,omitzero"`

	ExecutionType string `json:"executionType"` // GUARANTEED or OPPORTUNISTIC
	ExposedPorts  string `json:"exposedPorts,omitempty"`
}
