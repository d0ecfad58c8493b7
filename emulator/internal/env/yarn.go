package env

import (
	"context"
	"io"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/internal/token"
)

// Submission is what arrived with one application.
type Submission struct {
	yarn.Submission
	User     string    `json:"user"`
	Received time.Time `json:"received"`
	// Refusal is the error with which the ResourceManager answered, if it did not take the application.
	Refusal string `json:"refusal,omitempty"`
}

// ResourceManager is what a node tells its ResourceManager, in place of heartbeats. A node holds none of its own locks
// during these calls.
type ResourceManager interface {
	// Secrets are the keys of the NM tokens and the container tokens that the ResourceManager gives to masters.
	Secrets() (nodeTokens, containerTokens *token.Secret)
	// ContainerStarted reports a container that a master started on the node.
	ContainerStarted(yarn.ContainerID)
	// ContainerEnded is called once for each container that the node took, after its processes have gone.
	ContainerEnded(id yarn.ContainerID, exitStatus int, diagnostics string)
	// LogsAggregated answers Node.ApplicationEnded, once the logs are in HDFS or cannot be put there.
	LogsAggregated(id yarn.ApplicationID, node int, err error)
	// Attempt gives a master that runs in this process its side of the master protocol.
	Attempt(yarn.AttemptID) Attempt
}

// Attempt is the master protocol without the wire.
type Attempt interface {
	// Register turns the application RUNNING and returns the largest container that its queue allows. The note goes to
	// the report's diagnostics, and says what stands in for the real master.
	Register(rpc Address, trackingURL, note string) (maximum yarn.Resource, err error)
	// Note sets that note for a master that registers over the wire: why nothing stands in for it.
	Note(string)
	// Report describes the application. It is zero once that is forgotten.
	Report() yarn.ApplicationReport
	// Progress takes a value from 0 to 1.
	Progress(float32)
	// Finish unregisters.
	Finish(status yarn.FinalStatus, diagnostics, trackingURL string) error
}

// Node is what the ResourceManager asks of a node. No method blocks or calls back before it returns, so the
// ResourceManager may hold its lock.
type Node interface {
	// Index gives the node's addresses, through Env.NodeAddress.
	Index() int
	// Capacity is what the node offers to containers.
	Capacity() yarn.Resource
	// StartMaster launches an attempt's first container, whose tokens and environment the ResourceManager has completed.
	StartMaster(Container)
	// Stop ends a container with its whole process tree. It reports false if the container was never started here or
	// has ended, in which case no ContainerEnded follows.
	Stop(id yarn.ContainerID, exitStatus int, diagnostics string) bool
	// Signal sends a running container OUTPUT_THREAD_DUMP, GRACEFUL_SHUTDOWN or FORCEFUL_SHUTDOWN.
	Signal(id yarn.ContainerID, signal string)
	// ApplicationEnded lets the node aggregate the application's logs and drop its files. It reports false if no
	// container of it was ever started here, in which case no LogsAggregated follows.
	ApplicationEnded(yarn.ApplicationID) bool
	// ApplicationForgotten lets the node drop the application's logs and records too.
	ApplicationForgotten(yarn.ApplicationID)
}

// Container is an order to run something.
type Container struct {
	ID       yarn.ContainerID
	User     string
	Resource yarn.Resource
	Launch   yarn.LaunchContext
	// LogAggregation is the application's, and comes with its master's container only.
	LogAggregation *yarn.LogAggregation
	// Judged, if set, is told what the node makes of the launch, before anything runs.
	Judged func(yarn.ContainerID, *launch.Verdict)
}

// Runner stands in for a JVM inside this process: the built-in master, or a stub.
type Runner interface {
	// Take is offered each master's container that is localized and has passed the launch checks. It returns nil to
	// leave the container to the next runner, and at last to the real command; whyNot then says, where that is of use,
	// why this runner would not do.
	Take(ctx context.Context, launched *Launched) (run Run, whyNot string)
}

// Run is the life of a container. It returns the exit code, soon after ctx ends at the latest.
type Run func(ctx context.Context) int

// Launched is a container at the moment when its JVM would start.
type Launched struct {
	Container
	Node int
	// MainClass and Arguments are those of the java command, and Properties its -D options.
	MainClass  string
	Arguments  []string
	Properties map[string]string
	// Environment is what the process would get, expanded.
	Environment map[string]string
	// WorkDir has the localized resources. LogDir is kept as the container's logs.
	WorkDir, LogDir string
	// Stdout and Stderr are where the command sends them.
	Stdout, Stderr io.Writer
	Attempt        Attempt
	// Judge says how another container with the same resources, such as a task's, would fare on this node.
	Judge func(commands []string, environment map[string]string) *launch.Verdict
}
