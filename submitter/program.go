package submitter

import (
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

const (
	linuxBuildKey = "bobbin.go.linux-build"
	nodeArchKey   = "bobbin.go.arch"

	// noLinuxBuild, as the value of linuxBuildKey, ships only this executable, which is enough for an emulator here.
	noLinuxBuild = "none"
)

// shipProgram adds a Go job's executable to its files: a build for Linux nodes and, where that cannot run on this
// machine, this one too, for an emulator's nodes. What it had to build lasts until cleanUp.
func (s *submission) shipProgram(ctx context.Context) (cleanUp func(), err error) {
	cleanUp = func() {}
	self, err := os.Executable()
	if err != nil {
		return cleanUp, err
	}
	linux, nodeArch := s.job.Get(linuxBuildKey), s.job.Get(nodeArchKey)
	fitsNodes := s.goos == "linux" && (nodeArch == "" || nodeArch == runtime.GOARCH)
	switch {
	case linux == noLinuxBuild && s.goos == "windows":
		s.shipExecutable(self, ".exe")
		return cleanUp, nil
	case linux == noLinuxBuild, linux == "" && fitsNodes:
		s.shipExecutable(self, "")
		return cleanUp, nil
	case linux == "":
		dir, err := os.MkdirTemp("", "bobbin-build-")
		if err != nil {
			return cleanUp, err
		}
		linux, cleanUp = filepath.Join(dir, mapreduce.TaskProgram), func() { _ = os.RemoveAll(dir) }
		if err := s.buildForLinux(ctx, cmp.Or(nodeArch, "amd64"), linux); err != nil {
			return cleanUp, err
		}
	}
	file, err := elf.Open(linux)
	if err != nil {
		return cleanUp, fmt.Errorf("%s: %s is not a Linux executable: %w", linuxBuildKey, linux, err)
	}
	s.shipExecutable(linux, "")
	s.shipForThisMachine(self)
	return cleanUp, file.Close()
}

func (s *submission) shipExecutable(path, suffix string) {
	file := mapreduce.SideFile{Path: fs.LocalPath(path), Alias: mapreduce.TaskProgram + suffix}
	s.set("tmpfiles", strings.TrimPrefix(s.job.Get("tmpfiles")+","+file.String(), ","))
}

// shipForThisMachine lets each node pick its executable. Windows prefers the .exe by itself; elsewhere a shell chooses.
func (s *submission) shipForThisMachine(self string) {
	switch s.goos {
	case "linux":
	case "windows":
		s.shipExecutable(self, ".exe")
	default:
		s.shipExecutable(self, "."+s.goos)
		chooser := fmt.Sprintf(`sh -c 'test "$(uname)" = Linux || exec ./$0.%s "$@"; exec ./$0 "$@"' `, s.goos)
		for _, key := range []string{"stream.map.streamprocessor", "stream.reduce.streamprocessor"} {
			if command := s.job.Get(key); command != "" {
				s.set(key, url.QueryEscape(chooser)+command)
			}
		}
	}
}

func (s *submission) buildForLinux(ctx context.Context, arch, output string) error {
	build := linuxBuild(s.program.SourceDir(), arch, output)
	s.logf("Building the job's program for linux/%s", arch)
	cmd := exec.CommandContext(ctx, "go", build.args...)
	cmd.Dir, cmd.Env = build.dir, append(os.Environ(), build.env...)
	said, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	build = linuxBuild(s.program.SourceDir(), arch, "job-linux")
	return fmt.Errorf("the nodes need a Linux build of this program, and making one failed: %w\n%s"+
		"Run `go %s` in the program's source folder with the variables %s, and set %s to that file. "+
		"For an emulator on this machine, set it to %s",
		err, said, strings.Join(build.args, " "), strings.Join(build.env, " "), linuxBuildKey, noLinuxBuild)
}

type goCommand struct {
	dir       string
	args, env []string
}

// linuxBuild is the go command that compiles this program or test again, for the nodes.
func linuxBuild(sourceDir, arch, output string) goCommand {
	build := goCommand{dir: sourceDir, args: []string{"build"}, env: []string{"GOOS=linux", "GOARCH=" + arch, "CGO_ENABLED=0"}}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	target, isTest := strings.CutSuffix(info.Path, ".test")
	if isTest {
		build.args = []string{"test", "-c"}
	}
	for _, setting := range info.Settings {
		if setting.Key == "-tags" {
			build.args = append(build.args, "-tags="+setting.Value)
		}
	}
	if !filepath.IsAbs(sourceDir) { // it was built with -trimpath, so only the working directory can lead to its module
		build.dir = ""
	}
	if target == "" || target == "command-line-arguments" {
		target = "."
	}
	build.args = append(build.args, "-o", output, target)
	return build
}

func (s *submission) stageProgram(ctx context.Context) error {
	cleanUp, err := s.shipProgram(ctx)
	defer cleanUp()
	if err != nil {
		return err
	}
	return s.stage(ctx)
}
