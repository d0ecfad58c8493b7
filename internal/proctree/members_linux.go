package proctree

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

// dyingTime bounds the wait for killed processes: one stuck in the kernel may never go.
const dyingTime = 5 * time.Second

// killMembers kills the tree, daemons that left the group included, and waits until they are gone. The kernel has no
// event for the end of a set of processes that are not our children.
func (g *group) killMembers() {
	for deadline := time.Now().Add(dyingTime); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		signalled := false
		for _, pid := range g.members() {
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
		parent, group, alive := readStat(pid)
		switch {
		case !alive:
		case group == g.id() || bytes.Contains(readProc(pid, "environ"), []byte(g.mark)):
			members = append(members, pid)
		default:
			others[parent] = append(others[parent], pid)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, others[members[i]]...)
		delete(others, members[i])
	}
	return members
}

// candidates lists the processes that may be younger than the guard. Ids cannot go full circle within a second, so a
// short command is spared the reading of every process on the machine.
func (g *group) candidates() []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	lowest := 0
	if time.Since(g.started) < time.Second && lastPID() >= g.id() {
		lowest = g.id()
	}
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && pid > lowest && pid != g.id() {
			pids = append(pids, pid)
		}
	}
	return pids
}

func lastPID() int {
	load, _ := os.ReadFile("/proc/loadavg")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return pid
}

func readStat(pid int) (parent, group int, alive bool) {
	stat := readProc(pid, "stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // what follows the command's name
	if len(fields) < 3 || fields[0][0] == 'Z' || fields[0][0] == 'X' {
		return 0, 0, false
	}
	parent, _ = strconv.Atoi(string(fields[1]))
	group, _ = strconv.Atoi(string(fields[2]))
	return parent, group, true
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
