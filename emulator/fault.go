package emulator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
)

// Fault is something that goes wrong on purpose: either a call fails, is late or loses its reply, or the cluster gets
// into a Condition.
type Fault struct {
	// Op names calls: an RPC method such as "submitApplication", a WebHDFS op such as "CREATE", or a REST path such as
	// "POST /ws/v1/cluster/apps", whose method may be left out. A * stands for any text.
	Op string
	// Error makes the call throw this Java class, and not run. Well-known classes need no package.
	Error string
	// Message is the exception's.
	Message string
	// Delay holds the call back, on the cluster's clock.
	Delay time.Duration
	// DropReply lets the call run, and then closes the connection without an answer.
	DropReply bool

	// Condition lasts until the fault is removed. With Op, it begins just before that call.
	Condition Condition
	// For ends a condition after this long on the cluster's clock.
	For time.Duration
	// Node is the one that NodeLost and NodeUnhealthy are about, counted from 0.
	Node int
	// Queue is the one that QueueFull is about, "default" if unset.
	Queue string
	// Container limits MemoryKill to container ids that fit it, such as "*_000001" for masters.
	Container string

	// Skip lets this many occasions pass first.
	Skip int
	// Times is how often the fault fires; 0 is without end.
	Times int
	// Chance is the share of occasions on which it fires, above 0 and up to 1. Unset means all.
	Chance float64
	// Seed decides which occasions those are. The same seed picks the same ones.
	Seed uint64
}

// Condition is a state of the cluster that a fault brings about.
type Condition string

// The conditions.
const (
	// SafeMode makes the NameNode refuse every change.
	SafeMode Condition = "safe-mode"
	// DiskFull leaves the DataNode no room for a new block.
	DiskFull Condition = "disk-full"
	// DataNodeUnreachable makes the DataNode hang up on every transfer, while the NameNode still names it.
	DataNodeUnreachable Condition = "datanode-unreachable"
	// NoDataNode is a cluster whose DataNode is not running.
	NoDataNode Condition = "no-datanode"
	// NodeLost takes a NodeManager away, with its containers.
	NodeLost Condition = "node-lost"
	// NodeUnhealthy makes a NodeManager report full disks, and lose its containers.
	NodeUnhealthy Condition = "node-unhealthy"
	// QueueFull makes a queue turn down applications, as if it had its maximum.
	QueueFull Condition = "queue-full"
	// MemoryKill kills containers, those running and those to come, as being past their physical memory.
	MemoryKill Condition = "memory-kill"
	// ResourceManagerRestart loses all applications, unless yarn.resourcemanager.recovery.enabled is set.
	ResourceManagerRestart Condition = "rm-restart"
	// Failover is Cluster.Failover, for a cluster with HA.
	Failover Condition = "failover"
	// NoActive leaves both NameNodes and both ResourceManagers on standby, as in the middle of a failover.
	NoActive Condition = "no-active"
)

func conditions() []Condition {
	return []Condition{SafeMode, DiskFull, DataNodeUnreachable, NoDataNode, NodeLost, NodeUnhealthy, QueueFull, MemoryKill, ResourceManagerRestart, Failover, NoActive}
}

// counted reports whether a condition has occasions of its own: blocks, transfers or containers.
func (c Condition) counted() bool {
	return c == DiskFull || c == DataNodeUnreachable || c == NoDataNode || c == MemoryKill
}

// check refuses a fault that would not do what it seems to say.
func (f Fault) check() error {
	actsOnCall := f.Error != "" || f.Delay != 0 || f.DropReply
	switch {
	case f.Condition != "" && !slices.Contains(conditions(), f.Condition):
		return fmt.Errorf("there is no condition %q: expected one of %v", f.Condition, conditions())
	case f.Op == "" && (actsOnCall || f.Condition == ""):
		return errors.New("a fault needs op=NAME with error, delay or drop-reply, or else a condition")
	case !actsOnCall && f.Condition == "":
		return fmt.Errorf("op=%s needs error=CLASS, delay=TIME, drop-reply or a condition", f.Op)
	case actsOnCall && f.Condition != "":
		return fmt.Errorf("%s does not go with error, delay or drop-reply: add two faults", f.Condition)
	case f.Error != "" && f.DropReply:
		return errors.New("a call cannot both throw an error and lose its reply")
	case f.Message != "" && f.Error == "":
		return errors.New("message needs error=CLASS")
	case f.Error != "" && f.class() == "":
		return fmt.Errorf("error=%s needs its package, as in java.io.IOException", f.Error)
	}
	return errors.Join(f.checkNumbers(), f.checkSubject())
}

func (f Fault) checkNumbers() error {
	switch {
	case f.Delay < 0 || f.For < 0 || f.Skip < 0 || f.Times < 0:
		return errors.New("delay, for, skip and times cannot be negative")
	case !(f.Chance >= 0 && f.Chance <= 1):
		return fmt.Errorf("chance is above 0 and at most 1, not %g", f.Chance)
	case f.For != 0 && (f.Condition == "" || f.Condition == ResourceManagerRestart || f.Condition == Failover):
		return errors.New("for needs a condition that lasts")
	case f.Op == "" && !f.Condition.counted() && (f.Skip != 0 || f.Times != 0 || f.Chance != 0):
		return fmt.Errorf("%s has no occasions for skip, times or chance to count: add op=NAME, or for=TIME", f.Condition)
	}
	return nil
}

func (f Fault) checkSubject() error {
	switch {
	case f.Node != 0 && f.Condition != NodeLost && f.Condition != NodeUnhealthy:
		return fmt.Errorf("node goes with %s and %s", NodeLost, NodeUnhealthy)
	case f.Queue != "" && f.Condition != QueueFull:
		return fmt.Errorf("queue goes with %s", QueueFull)
	case f.Container != "" && f.Condition != MemoryKill:
		return fmt.Errorf("container goes with %s", MemoryKill)
	}
	return nil
}

// class is Error with its package, or empty if that is not known.
func (f Fault) class() exception.Class {
	if strings.Contains(f.Error, ".") {
		return exception.Class(f.Error)
	}
	for _, class := range []exception.Class{
		exception.IO, exception.FileNotFound, exception.IllegalArgument, exception.UnsupportedOperation, exception.AccessControl,
		exception.InvalidToken, exception.FileAlreadyExists, exception.Yarn, exception.ApplicationNotFound, ipc.Standby, ipc.Retriable,
		"org.apache.hadoop.hdfs.server.namenode.SafeModeException", "org.apache.hadoop.hdfs.server.namenode.LeaseExpiredException",
		"org.apache.hadoop.hdfs.protocol.DSQuotaExceededException", "org.apache.hadoop.hdfs.protocol.NSQuotaExceededException",
	} {
		if class.Short() == f.Error {
			return class
		}
	}
	return ""
}
