package streamingcmd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/cli/submitting"
)

// job turns the command line into a job and the configuration to run it with.
func (o options) job(generic command.Generic) (*mapreduce.Job, *conf.Conf, error) {
	settings, err := o.settings(generic)
	if err != nil {
		return nil, nil, err
	}
	job, err := submitting.NewJob(generic)
	if err != nil {
		return nil, nil, err
	}
	for _, list := range o["input"] {
		job.Input = append(job.Input, splitPaths(list)...)
	}
	for _, name := range o["file"] {
		if _, err := os.Stat(name); err != nil {
			return nil, nil, fmt.Errorf("File: %s does not exist, or is not readable.", fs.LocalPath(name))
		}
		job.Files = append(job.Files, mapreduce.SideFile{Path: fs.LocalPath(name)}.String())
	}
	if o.has("numReduceTasks") {
		if job.Reducers, err = strconv.Atoi(o.first("numReduceTasks")); err != nil {
			return nil, nil, fmt.Errorf("-numReduceTasks %s: not a whole number", o.first("numReduceTasks"))
		}
		job.MapOnly = job.Reducers == 0
	}
	job.Output, job.InputFormat, job.OutputFormat = o.first("output"), o.first("inputformat"), o.first("outputformat")
	job.Code = mapreduce.Streaming{
		Mapper: o.command("mapper"), Combiner: o.command("combiner"), Reducer: o.command("reducer"), Partitioner: o.first("partitioner"),
		Env: o["cmdenv"], IO: o.first("io"), InputReader: o.first("inputreader"), LazyOutput: o.has("lazyOutput"),
	}
	return job, settings, nil
}

func (o options) settings(generic command.Generic) (*conf.Conf, error) {
	generic.FS = cmp.Or(o.first("dfs"), generic.FS)
	generic.ConfFiles = append(generic.ConfFiles, o["additionalconfspec"]...)
	settings, err := generic.Load()
	if err != nil {
		return nil, err
	}
	for _, text := range o["jobconf"] {
		setting, err := command.ParseSetting(text)
		if err != nil {
			return nil, err
		}
		settings.SetFrom(setting.Key, setting.Value, "-jobconf")
	}
	for name, key := range map[string]string{
		"mapdebug": "mapreduce.map.debug.script", "reducedebug": "mapreduce.reduce.debug.script",
		"cacheFile": "mapreduce.job.cache.files", "cacheArchive": "mapreduce.job.cache.archives",
	} {
		if o.has(name) {
			settings.SetFrom(key, strings.Join(o[name], ","), "-"+name)
		}
	}
	return settings, nil
}

// command drops the folder from the name of a program that -file ships, since tasks find it in their own.
func (o options) command(step string) string {
	line := o.first(step)
	program, _, _ := strings.Cut(line, " ")
	local, err := os.Stat(program)
	for _, name := range o["file"] {
		if shipped, _ := os.Stat(name); err == nil && os.SameFile(local, shipped) {
			return filepath.Base(name) + line[len(program):]
		}
	}
	return line
}

// splitPaths cuts a list at the commas outside a glob's braces.
func splitPaths(list string) (paths []string) {
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth = max(0, depth-1)
		case c == ',' && depth == 0:
			paths, start = append(paths, list[start:i]), i+1
		}
	}
	return append(paths, list[start:])
}
