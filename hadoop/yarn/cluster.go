package yarn

import "time"

// NodeState is a node's standing with the ResourceManager.
type NodeState string

// The states of a node.
const (
	NodeNew             NodeState = "NEW"
	NodeRunning         NodeState = "RUNNING"
	NodeUnhealthy       NodeState = "UNHEALTHY"
	NodeDecommissioned  NodeState = "DECOMMISSIONED"
	NodeLost            NodeState = "LOST"
	NodeRebooted        NodeState = "REBOOTED"
	NodeDecommissioning NodeState = "DECOMMISSIONING"
	NodeShutdown        NodeState = "SHUTDOWN"
)

// NodeStates lists every state of a node.
func NodeStates() []NodeState {
	return []NodeState{NodeNew, NodeRunning, NodeUnhealthy, NodeDecommissioned, NodeLost, NodeRebooted, NodeDecommissioning, NodeShutdown}
}

// NodeReport is what the ResourceManager knows of a node.
type NodeReport struct {
	ID             string       `json:"id"`          // host:port
	HTTPAddress    string       `json:"httpAddress"` // host:port
	Rack           string       `json:"rack"`
	State          NodeState    `json:"state"`
	Capability     Resource     `json:"capability"`
	Used           Resource     `json:"used"`
	Containers     int          `json:"containers"`
	Labels         []string     `json:"labels,omitempty"`
	Health         string       `json:"health"` // why the node is unhealthy
	HealthReported time.Time    `json:"healthReported,omitzero"`
	NodeLoad       *Utilization `json:"nodeLoad,omitempty"`
	ContainersLoad *Utilization `json:"containersLoad,omitempty"`
}

// Utilization is measured use, as against what was granted.
type Utilization struct {
	PhysicalMB int     `json:"physicalMB"`
	VirtualMB  int     `json:"virtualMB"`
	VCores     float32 `json:"vcores"`
}

// NodeLabel is a partition of a cluster's nodes.
type NodeLabel struct {
	Name      string `json:"name"`
	Exclusive bool   `json:"exclusive"`
}

// ClusterMetrics counts a cluster's nodes.
type ClusterMetrics struct {
	NodeManagers    int `json:"nodeManagers"`
	Active          int `json:"active"`
	Unhealthy       int `json:"unhealthy"`
	Lost            int `json:"lost"`
	Decommissioning int `json:"decommissioning"`
	Decommissioned  int `json:"decommissioned"`
	Rebooted        int `json:"rebooted"`
	Shutdown        int `json:"shutdown"`
}

// QueueState says whether a queue takes applications.
type QueueState string

// The states of a queue.
const (
	QueueRunning  QueueState = "RUNNING"
	QueueStopped  QueueState = "STOPPED"
	QueueDraining QueueState = "DRAINING"
)

// QueueInfo describes a queue. Capacities are fractions, 1 being all.
type QueueInfo struct {
	Name            string     `json:"name"`
	Path            string     `json:"path"`      // such as root.default
	Scheduler       string     `json:"scheduler"` // such as CapacityScheduler
	State           QueueState `json:"state"`
	Capacity        float32    `json:"capacity"`        // of the parent's
	MaximumCapacity float32    `json:"maximumCapacity"` // of the parent's
	CurrentCapacity float32    `json:"currentCapacity"` // what is used, of Capacity
	Weight          float32    `json:"weight"`          // -1 unless capacity is set by weight
	MaxParallelApps int        `json:"maxParallelApps"`

	NodeLabels                   []string `json:"nodeLabels,omitempty"`
	DefaultNodeLabel             string   `json:"defaultNodeLabel,omitempty"`
	PreemptionDisabled           bool     `json:"preemptionDisabled"`
	IntraQueuePreemptionDisabled bool     `json:"intraQueuePreemptionDisabled"`

	Limits       QueueLimits         `json:"limits"`
	Statistics   QueueStatistics     `json:"statistics"`
	Children     []QueueInfo         `json:"children,omitempty"`
	Applications []ApplicationReport `json:"applications,omitempty"`
}

// QueueLimits is a queue's share of the whole cluster.
type QueueLimits struct {
	Capacity        float32  `json:"capacity"`
	MaximumCapacity float32  `json:"maximumCapacity"`
	MasterShare     float32  `json:"masterShare"` // of the queue, that masters may hold
	Guaranteed      Resource `json:"guaranteed"`
	Maximum         Resource `json:"maximum"`
}

// QueueStatistics counts what a queue and those below it hold.
type QueueStatistics struct {
	Submitted   int `json:"submitted"`
	Pending     int `json:"pending"`
	Running     int `json:"running"`
	Completed   int `json:"completed"`
	Failed      int `json:"failed"`
	Killed      int `json:"killed"`
	ActiveUsers int `json:"activeUsers"`

	Available           Resource `json:"available"`
	Allocated           Resource `json:"allocated"`
	Requested           Resource `json:"requested"`
	AllocatedContainers int      `json:"allocatedContainers"`
	RequestedContainers int      `json:"requestedContainers"`
}

// QueueRight is something that a user may do to a queue.
type QueueRight string

// The rights on a queue.
const (
	SubmitApplications QueueRight = "SUBMIT_APPLICATIONS"
	AdministerQueue    QueueRight = "ADMINISTER_QUEUE"
)

// QueueACL is what the calling user may do to one queue.
type QueueACL struct {
	Queue  string       `json:"queue"`
	Rights []QueueRight `json:"rights"`
}
