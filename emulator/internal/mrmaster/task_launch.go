package mrmaster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/internal/mrlaunch"
)

const shuffleService = "mapreduce_shuffle"

// taskLaunch is how the containers of one kind of task would fare.
type taskLaunch struct {
	environment []string
	failure     error // of every attempt
}

// judgeTask builds a task's launch as TaskAttemptImpl does, and has the node judge it.
func (s *staged) judgeTask(launched *env.Launched, kind mrlaunch.Task) (taskLaunch, error) {
	commands, environment := launched.Launch.Commands, launched.Launch.Environment
	if !s.uber {
		commands = []string{fmt.Sprintf("$JAVA_HOME/bin/java %s %s 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr", kind.JavaOptions(s.conf), launch.MapReduceTask)}
		environment = s.taskEnvironment(launched, kind)
	}
	verdict := launched.Judge(commands, environment)
	task := taskLaunch{environment: forThisMachine(pairs(verdict.Environment))}
	if verdict.Failure == nil && !verdict.Starts() {
		return task, fmt.Errorf("only running a task's command can tell how it starts (%s): %w", verdict.Unjudged, errors.ErrUnsupported)
	}
	if failure := verdict.Failure; failure != nil {
		task.failure = fmt.Errorf("Exception from container-launch.\nExit code: %d\n\n%s%s", failure.ExitCode, failure.Message, failure.Hint)
	} else if class := s.missingClass(verdict.Java.ClassPath, kind); class != "" {
		task.failure = fmt.Errorf("java.lang.RuntimeException: java.lang.ClassNotFoundException: Class %s not found", class)
	}
	// The node judged with the master's resources, which are the tasks' only if the client followed job.xml.
	if _, localized := launched.Launch.Resources[mapreduce.JarFile]; task.failure != nil && !localized && s.hasJar() {
		return task, fmt.Errorf("the tasks get a job jar that the master did not: %w", errors.ErrUnsupported)
	}
	return task, nil
}

func (s *staged) hasJar() bool { return s.conf.Get("mapreduce.job.jar") != "" }

func (s *staged) taskEnvironment(launched *env.Launched, kind mrlaunch.Task) mrlaunch.Environment {
	job := s.conf
	classPath := append([]string{"$PWD", "$PWD/*"}, mrlaunch.FrameworkClassPath(job, func(name string) string { return "$" + name })...)
	if s.hasJar() {
		classPath = append(classPath, "job.jar/*", "job.jar/classes/", "job.jar/lib/*")
	}
	classPath = append(classPath, s.shippedClassPath()...)
	environment := mrlaunch.Environment{
		"CLASSPATH":       strings.Join(classPath, ":"),
		"LD_LIBRARY_PATH": "$PWD",
		"SHELL":           cmp.Or(job.Get("mapreduce.admin.user.shell"), "/bin/bash"),
	}
	ofMaster := func(name string) string { return launched.Environment[name] }
	const adminKey = "mapreduce.admin.user.env"
	environment.AppendSetting(job, adminKey, cmp.Or(job.Get(adminKey), "LD_LIBRARY_PATH={{HADOOP_COMMON_HOME}}/lib/native"), ":", ofMaster)
	environment.AppendSetting(job, kind.Key("env"), cmp.Or(job.Get(kind.Key("env")), job.Get("mapred.child.env")), ":", ofMaster)
	return environment
}

// shippedClassPath has the side files that join the class path and that $PWD/* does not cover, such as libjars/*.
func (s *staged) shippedClassPath() (entries []string) {
	settings := s.conf.Reader()
	onClassPath := slices.Concat(settings.Strings("mapreduce.job.classpath.files"), settings.Strings("mapreduce.job.classpath.archives"))
	for _, path := range onClassPath {
		parts := strings.Split(path, "/")
		entries = append(entries, "$PWD/"+parts[len(parts)-1])
		if len(parts) > 1 && parts[len(parts)-2] == "libjars" {
			entries = append(entries, "$PWD/libjars/*")
		}
	}
	return entries
}

// missingClass gives the first of the job's classes that a task would look for in vain.
func (s *staged) missingClass(classPath *launch.ClassPath, kind mrlaunch.Task) string {
	keys := []string{"mapred.input.format.class", "mapred.map.runner.class", "mapred.mapper.class"}
	switch {
	case kind == mrlaunch.Reduce:
		keys = []string{"mapred.reducer.class", "mapred.output.format.class"}
	case s.reduces == 0:
		keys = append(keys, "mapred.output.format.class")
	case s.reduces == 1:
		keys = append(keys, "mapred.combiner.class")
	default:
		keys = append(keys, "mapred.combiner.class", "mapred.partitioner.class")
	}
	for _, key := range keys {
		if class := strings.TrimSpace(s.conf.Get(key)); class != "" {
			if _, found := classPath.Find(class); !found {
				return class
			}
		}
	}
	return ""
}

func pairs(environment map[string]string) []string {
	list := []string{}
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		list = append(list, name+"="+environment[name])
	}
	return list
}

// forThisMachine adds, on Windows, what programs need there and the pretended Linux node lacks.
func forThisMachine(environment []string) []string {
	if runtime.GOOS == "windows" {
		for _, name := range []string{"PATH", "PATHEXT", "SystemRoot", "ComSpec", "TEMP", "TMP"} {
			environment = slices.DeleteFunc(environment, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
			environment = append(environment, name+"="+os.Getenv(name))
		}
	}
	return environment
}

// tasksDir holds the tasks' folders. Windows starts no program in a folder as deep as one below the master's container.
func (r *run) tasksDir() (string, error) {
	if runtime.GOOS == "windows" {
		return r.master.env.Scratch.Dir("tasks")
	}
	return filepath.Join(r.launched.WorkDir, "tmp"), nil
}
