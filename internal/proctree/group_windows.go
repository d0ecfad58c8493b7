package proctree

import (
	"fmt"
	"os/exec"
	"syscall"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// killedStatus is what a Unix shell reports for SIGKILL.
const killedStatus = 137

// maxDir leaves room for a backslash and a NUL. Enabling long paths does not lift it.
const maxDir = windows.MAX_PATH - 2

// group is a job object, which Windows ends when its last handle closes.
type group struct{ job windows.Handle }

func startGroup(cmd *exec.Cmd) (*group, error) {
	if len(utf16.Encode([]rune(cmd.Dir))) > maxDir { // Windows would only say that the name is invalid
		return nil, fmt.Errorf("Windows starts no program in a folder whose path has over %d characters: %s", maxDir, cmd.Dir)
	}
	g, err := newGroup()
	if err != nil {
		return nil, fmt.Errorf("make a job object for %s: %w", cmd.Path, err)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED // so that no child starts outside the job
	if err := cmd.Start(); err != nil {
		g.end()
		return nil, err
	}
	if err := g.adopt(cmd.Process.Pid); err != nil {
		g.end()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("put %s in a job object: %w", cmd.Path, err)
	}
	return g, nil
}

func newGroup() (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	return &group{job: job}, nil
}

// adopt puts a suspended process in the job and lets it run.
func (g *group) adopt(pid int) error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(access, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(g.job, process); err != nil {
		return err
	}
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (g *group) terminate() {
	_ = windows.TerminateJobObject(g.job, killedStatus)
}

func (g *group) end() {
	g.terminate()
	_ = windows.CloseHandle(g.job)
}

func (g *group) memory() (virtual, physical int64) { return 0, 0 }
