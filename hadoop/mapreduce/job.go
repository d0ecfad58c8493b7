// Package mapreduce describes MapReduce jobs: what to run, how the input is cut into splits, and how a job is doing.
// Package submitter runs them.
package mapreduce

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
)

// origin is what a job's configuration gives as the source of the keys that the job has set.
const origin = "the job"

const reducesKey = "mapreduce.job.reduces"

const (
	oldPackage       = "org.apache.hadoop.mapred."
	newInputPackage  = "org.apache.hadoop.mapreduce.lib.input."
	streamingPackage = "org.apache.hadoop.streaming."
)

// Job is a MapReduce job. A field that is left empty takes its value from Settings, or else from the site files.
type Job struct {
	Name string
	// Input holds files, folders and globs. A path without a scheme is on the default file system.
	Input []string
	// Output is a folder that does not exist yet.
	Output string
	// Code is what the tasks run: a Streaming, a Java or a *Go.
	Code Code

	// Reducers is the number of reduce tasks, and so of part files.
	Reducers int
	// MapOnly writes each map's output as it is, with no sort and no reduce.
	MapOnly bool

	// InputFormat and OutputFormat are Java classes of the job's API. The default is text.
	InputFormat, OutputFormat string

	// Files and Archives go into each task's folder, the archives unpacked. LibJars go on its class path. Each is a
	// local path or a URI, and may end in #NAME to appear under another name.
	Files, Archives, LibJars []string

	// Settings are further configuration keys, as -D gives them.
	Settings map[string]string
}

// Code is what a job's tasks run.
type Code interface {
	configure(s *settings) error
}

// settings is a job's configuration while it is being put together.
type settings struct {
	*conf.Conf
	job *Job
}

// set leaves the key alone if value is empty.
func (s *settings) set(key, value string) {
	if value != "" {
		s.SetFrom(key, value, origin)
	}
}

func (s *settings) setDefault(key, value string) {
	if !s.has(key) {
		s.set(key, value)
	}
}

func (s *settings) has(key string) bool {
	_, ok := s.Raw(key)
	return ok
}

// add appends to a list that has commas between its items.
func (s *settings) add(key string, items []string) {
	if list, _ := s.Raw(key); list != "" && len(items) > 0 {
		items = append([]string{list}, items...)
	}
	s.set(key, strings.Join(items, ","))
}

func (s *settings) mapOnly() bool { return s.Reader().Int(reducesKey, 1) == 0 }

// Conf returns the site's configuration with the job laid over it, in the keys that Hadoop's own client would set.
// It uses files only to complete paths.
func (j *Job) Conf(site *conf.Conf, files *fs.Client) (*conf.Conf, error) {
	s := &settings{Conf: site.Clone(), job: j}
	for _, key := range slices.Sorted(maps.Keys(j.Settings)) {
		s.SetFrom(key, j.Settings[key], origin)
	}
	s.set("mapreduce.job.name", j.Name)
	if err := cmp.Or(s.setReducers(), s.setPaths(files), s.setSideFiles()); err != nil {
		return nil, err
	}
	code := j.Code
	if code == nil {
		code = Java{}
	}
	if err := code.configure(s); err != nil {
		return nil, err
	}
	return s.Conf, s.settleAPI()
}

func (s *settings) setReducers() error {
	switch job := s.job; {
	case job.MapOnly && job.Reducers != 0:
		return fmt.Errorf("a map-only job cannot have %d reducers", job.Reducers)
	case job.MapOnly || job.Reducers != 0:
		s.set(reducesKey, strconv.Itoa(job.Reducers))
	}
	r := s.Reader()
	if r.Int(reducesKey, 1) < 0 {
		r.Reject(reducesKey, errors.New("the number of reducers cannot be negative"))
	}
	return r.Err()
}

func (s *settings) setPaths(files *fs.Client) error {
	s.setDefault("mapreduce.job.working.dir", files.Qualify(fs.Path{}).String())
	var inputs []string
	for _, name := range s.job.Input {
		path, err := fs.ParsePath(name)
		if err != nil {
			return fmt.Errorf("input: %w", err)
		}
		inputs = append(inputs, escapeListItem(files.Qualify(path).String()))
	}
	s.add(inputKey, inputs)
	if name := cmp.Or(s.job.Output, s.Get(outputKey)); name != "" {
		path, err := fs.ParsePath(name)
		if err != nil {
			return fmt.Errorf("output: %w", err)
		}
		s.set(outputKey, files.Qualify(path).String())
	}
	return nil
}

// setSideFiles lists the files for the submitter to upload, under the keys that GenericOptionsParser uses.
func (s *settings) setSideFiles() error {
	for key, names := range map[string][]string{"tmpfiles": s.job.Files, "tmparchives": s.job.Archives, "tmpjars": s.job.LibJars} {
		var uris []string
		for _, name := range names {
			file, err := ParseSideFile(name)
			if err != nil {
				return err
			}
			uris = append(uris, file.Local().String())
		}
		s.add(key, uris)
	}
	return nil
}

// settleAPI records which API each side of the job uses, and refuses classes of the other (Job.setUseNewAPI).
func (s *settings) settleAPI() error {
	type keys struct{ old, new string }
	mapper := []keys{{"mapred.mapper.class", "mapreduce.job.map.class"}, {"mapred.input.format.class", "mapreduce.job.inputformat.class"}}
	output := keys{"mapred.output.format.class", "mapreduce.job.outputformat.class"}
	settle := func(side, flag string, classes ...keys) error {
		s.setDefault(flag, strconv.FormatBool(!s.has(classes[0].old)))
		newAPI := s.Reader().Bool(flag, false)
		for _, class := range classes {
			if newAPI && s.has(class.old) {
				return exception.IO.Errorf("%s is incompatible with new %s API mode.", class.old, side)
			}
			if !newAPI && s.has(class.new) {
				return exception.IO.Errorf("%s is incompatible with %s compatibility mode.", class.new, side)
			}
		}
		return nil
	}
	if s.mapOnly() {
		return settle("map", "mapred.mapper.new-api", append(mapper, output)...)
	}
	return cmp.Or(
		settle("map", "mapred.mapper.new-api", append(mapper, keys{"mapred.partitioner.class", "mapreduce.job.partitioner.class"})...),
		settle("reduce", "mapred.reducer.new-api", keys{"mapred.reducer.class", "mapreduce.job.reduce.class"}, output))
}

// useOldAPI does what JobClient.submitJob does.
func (s *settings) useOldAPI() {
	s.setDefault("mapred.mapper.new-api", "false")
	s.setDefault("mapred.reducer.new-api", "false")
}

// IsStreaming reports whether a job needs classes of Hadoop's streaming jar.
func IsStreaming(job *conf.Conf) bool {
	return slices.ContainsFunc([]string{"mapred.mapper.class", "mapred.reducer.class", "mapred.combiner.class", "mapred.input.format.class"},
		func(key string) bool { return strings.HasPrefix(job.Get(key), streamingPackage) })
}
