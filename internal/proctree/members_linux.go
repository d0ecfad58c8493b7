package proctree

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// dyingTime bounds the wait for killed processes: one stuck in the kernel may never go.
const dyingTime = 5 * time.Second

// killMembers kills the tree, daemons that left the group included, and waits until they are gone. The kernel has no
// event for the end of a set of processes that are not our children.
func (g *group) killMembers() {
	for deadline := time.Now().Add(dyingTime); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		signalled := false
		for _, pid := range g.members() {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // if it leads a group: a child forked since the search may bear no mark
			signalled = syscall.Kill(pid, syscall.SIGKILL) == nil || signalled
		}
		if !signalled {
			return
		}
	}
}

// members lists the live processes that are in the group, carry its mark, or descend from one that does.
func (g *group) members() []int {
	var members []int
	others := map[int][]int{} // by parent
	for _, pid := range g.candidates() {
		switch stat, alive := readStat(pid); {
		case !alive:
		case stat.group == g.id() || bytes.Contains(readProc(pid, "environ"), []byte(g.mark)):
			members = append(members, pid)
		default:
			others[stat.parent] = append(others[stat.parent], pid)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, others[members[i]]...)
		delete(others, members[i])
	}
	return members
}

// candidates lists the processes whose groups may belong to the tree. Asking for a group is far cheaper than reading a
// process's files, which is spared for the machine's older work and for this process's other trees.
func (g *group) candidates() []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	lowest := 0
	if time.Since(g.started) < time.Second && lastPID() >= g.id() { // ids cannot go full circle within a second
		lowest = g.id()
	}
	var pids []int
	foreign := map[int]bool{0: true, g.id(): false} // by group; 0 is the kernel's threads'
	guard := sync.OnceValue(func() stat { s, _ := readStat(g.id()); return s })
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || pid <= lowest || pid == g.id() {
			continue
		}
		group, err := unix.Getpgid(pid)
		if err != nil {
			continue
		}
		if _, known := foreign[group]; !known {
			foreign[group] = group < lowest || g.isSibling(group) || startedBefore(group, guard())
		}
		if !foreign[group] {
			pids = append(pids, pid)
		}
	}
	return pids
}

// isSibling reports whether this process started pid for some other purpose. One that adopts orphans cannot tell.
func (g *group) isSibling(pid int) bool {
	if pid == g.command || unix.Waitid(unix.P_PID, pid, &unix.Siginfo{}, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) != nil {
		return false
	}
	var adopts int32
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_GET_CHILD_SUBREAPER, uintptr(unsafe.Pointer(&adopts)), 0)
	return errno == 0 && adopts == 0 && os.Getpid() != 1
}

func startedBefore(pid int, other stat) bool {
	stat, alive := readStat(pid)
	return alive && stat.started < other.started
}

func lastPID() int {
	load, _ := os.ReadFile("/proc/loadavg")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return pid
}

type stat struct {
	parent, group int
	started       int64 // in ticks since boot
}

func readStat(pid int) (s stat, alive bool) {
	text := readProc(pid, "stat")
	fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:]) // what follows the command's name
	if len(fields) < 20 || fields[0][0] == 'Z' || fields[0][0] == 'X' {
		return s, false
	}
	s.parent, _ = strconv.Atoi(string(fields[1]))
	s.group, _ = strconv.Atoi(string(fields[2]))
	s.started, _ = strconv.ParseInt(string(fields[19]), 10, 64)
	return s, true
}

// readProc gives nothing for a process that is gone or another user's.
func readProc(pid int, name string) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return data
}

func (g *group) memory() (virtual, physical int64) {
	for _, pid := range g.members() {
		var size, resident int64
		_, _ = fmt.Sscan(string(readProc(pid, "statm")), &size, &resident)
		virtual += size * int64(os.Getpagesize())
		physical += resident * int64(os.Getpagesize())
	}
	return virtual, physical
}
