package mapreduce

import (
	"archive/zip"
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// Streaming is a job's code as commands that read standard input and write standard output, as `mapred streaming`
// runs them. A command is cut into words at spaces outside quotes; no shell reads it.
type Streaming struct {
	// Mapper, Combiner and Reducer are commands or Java classes. An empty one passes its input on.
	// Reducer may also be "aggregate", or "NONE" for a map-only job.
	Mapper, Combiner, Reducer string
	// Partitioner is a Java class.
	Partitioner string
	// Env holds NAME=VALUE pairs for the commands. Hadoop cuts a value at its first space.
	Env []string
	// IO is how records reach and leave the commands: text (the default), typedbytes, rawbytes or keyonlytext.
	IO string
	// InputReader is a record reader's class, followed by its settings, as in "StreamXmlRecordReader,begin=<a>,end=</a>".
	InputReader string
	// LazyOutput makes no part file for a task without output.
	LazyOutput bool
}

func (c Streaming) configure(s *settings) error {
	s.useOldAPI()
	s.setDefault("mapreduce.job.name", "streamjob")
	s.set("mapreduce.job.jar", s.Get("stream.shipped.hadoopstreaming"))
	s.set("stream.addenvironment", strings.Join(append([]string{"HADOOP_ROOT_LOGGER="}, c.Env...), " "))
	if c.Reducer == "NONE" {
		s.set(reducesKey, "0")
	}
	mapperIsCommand := s.setStep("map", "mapred.mapper.class", "PipeMapper", c.Mapper)
	if mapperIsCommand {
		s.set("mapred.map.runner.class", streamingPackage+"PipeMapRunner")
	}
	s.setStep("combine", "mapred.combiner.class", "PipeCombiner", c.Combiner)
	reducerIsCommand := false
	switch {
	case s.mapOnly():
	case strings.EqualFold(c.Reducer, "aggregate"):
		s.set("mapred.reducer.class", oldPackage+"lib.aggregate.ValueAggregatorReducer")
		s.set("mapred.combiner.class", oldPackage+"lib.aggregate.ValueAggregatorCombiner")
	default:
		reducerIsCommand = s.setStep("reduce", "mapred.reducer.class", "PipeReducer", c.Reducer)
	}
	return cmp.Or(c.setFraming(s, mapperIsCommand, reducerIsCommand), c.setInputFormat(s), c.setOutputFormat(s), c.setPartitioner(s))
}

// setPartitioner knows MapReduce's own by name, since a job with one reducer would never notice a wrong one.
func (c Streaming) setPartitioner(s *settings) error {
	known := []string{"HashPartitioner", "BinaryPartitioner", "KeyFieldBasedPartitioner", "TotalOrderPartitioner"}
	if strings.HasPrefix(c.Partitioner, "org.apache.hadoop.mapred") && !slices.Contains(known, strings.TrimPrefix(c.Partitioner, oldPackage+"lib.")) {
		return exception.IllegalArgument.Errorf("-partitioner : class not found : %s; streaming takes those of %slib", c.Partitioner, oldPackage)
	}
	return s.requireClass("-partitioner", "mapred.partitioner.class", c.Partitioner)
}

// setStep makes a class or a command the job's mapper, combiner or reducer.
func (s *settings) setStep(step, classKey, pipeClass, code string) (isCommand bool) {
	if class, found := s.findClass(code); found || code == "" {
		s.set(classKey, class)
		return false
	}
	s.set(classKey, streamingPackage+pipeClass)
	s.set("stream."+step+".streamprocessor", url.QueryEscape(code))
	return true
}

// framing is a way to put records on a command's pipes (IdentifierResolver).
type framing struct{ classPrefix, keyClass, valueClass string }

func framingOf(identifier string) framing {
	const io = "org.apache.hadoop.io."
	switch strings.ToLower(identifier) {
	case "rawbytes":
		return framing{streamingPackage + "io.RawBytes", io + "BytesWritable", io + "BytesWritable"}
	case "typedbytes":
		const typed = "org.apache.hadoop.typedbytes.TypedBytesWritable"
		return framing{streamingPackage + "io.TypedBytes", typed, typed}
	case "keyonlytext":
		return framing{streamingPackage + "io.KeyOnlyText", io + "Text", io + "NullWritable"}
	default:
		return framing{streamingPackage + "io.Text", io + "Text", io + "Text"}
	}
}

func (c Streaming) setFraming(s *settings, mapperIsCommand, reducerIsCommand bool) error {
	if resolver := s.Get("stream.io.identifier.resolver.class"); resolver != "" && resolver != streamingPackage+"io.IdentifierResolver" {
		return exception.UnsupportedOperation.Errorf("bobbin cannot run the identifier resolver %s", resolver)
	}
	for _, step := range []string{"stream.map.", "stream.reduce."} {
		s.set(step+"input", c.IO)
		s.set(step+"output", c.IO)
		s.set(step+"input.writer.class", framingOf(s.Get(step+"input")).classPrefix+"InputWriter")
		s.set(step+"output.reader.class", framingOf(s.Get(step+"output")).classPrefix+"OutputReader")
	}
	if out := framingOf(s.Get("stream.map.output")); mapperIsCommand || s.has("stream.map.output") {
		s.setMapOutputClasses(out.keyClass, out.valueClass)
		if s.mapOnly() {
			s.setOutputClasses(out.keyClass, out.valueClass)
		}
	}
	if out := framingOf(s.Get("stream.reduce.output")); reducerIsCommand || s.has("stream.reduce.output") {
		s.setOutputClasses(out.keyClass, out.valueClass)
	}
	return nil
}

func (c Streaming) setInputFormat(s *settings) error {
	format := s.job.InputFormat
	short := strings.TrimPrefix(format, oldPackage)
	switch {
	case c.InputReader != "" && slices.Contains([]string{"", "KeyValueTextInputFormat", "SequenceFileInputFormat"}, short):
		format = "StreamInputFormat"
	case slices.Contains([]string{"", "TextInputFormat", "KeyValueTextInputFormat", "SequenceFileInputFormat", "SequenceFileAsTextInputFormat"}, short):
		format = oldPackage + cmp.Or(short, "TextInputFormat")
	}
	reader := strings.Split(c.InputReader, ",")
	for _, setting := range reader[1:] {
		name, value, _ := strings.Cut(setting, "=")
		s.SetFrom("stream.recordreader."+name, value, origin)
	}
	return cmp.Or(s.requireClass("-inputformat", "mapred.input.format.class", format),
		s.requireClass("-inputreader", "stream.recordreader.class", reader[0]))
}

func (c Streaming) setOutputFormat(s *settings) error {
	key := "mapred.output.format.class"
	if c.LazyOutput {
		s.set(key, oldPackage+"lib.LazyOutputFormat")
		key = "mapreduce.output.lazyoutputformat.outputformat"
	}
	return s.requireClass("-outputformat", key, cmp.Or(s.job.OutputFormat, oldPackage+"TextOutputFormat"))
}

func (s *settings) requireClass(option, key, name string) error {
	class, found := s.findClass(name)
	if !found && name != "" {
		return exception.IllegalArgument.Errorf("%s : class not found : %s", option, name)
	}
	s.set(key, class)
	return nil
}

// findClass stands in for StreamUtil.goodClassOrNull. Hadoop's own classes are taken on trust, since its jars need not
// be here, and others are looked up in the job's local jars.
func (s *settings) findClass(name string) (class string, found bool) {
	switch {
	case name == "" || strings.ContainsAny(name, " /"):
		return "", false
	case strings.HasPrefix(name, "org.apache.hadoop."):
		return name, true
	case slices.Contains([]string{"AutoInputFormat", "StreamInputFormat", "StreamXmlRecordReader", "PipeMapper", "PipeReducer"}, name):
		return streamingPackage + name, true
	}
	for _, uri := range s.Reader().Strings("tmpjars") {
		if jar, err := ParseSideFile(uri); err == nil && jar.Path.IsLocal() && jarsHold(jar.Path.OSPath(), name) {
			return name, true
		}
	}
	return "", false
}

// jarsHold looks for a class in a jar, or in all the jars of a folder if path ends in *.
func jarsHold(path, class string) bool {
	if filepath.Base(path) == "*" {
		jars, _ := filepath.Glob(path + ".jar")
		return slices.ContainsFunc(jars, func(jar string) bool { return jarsHold(jar, class) })
	}
	jar, err := zip.OpenReader(path)
	if err != nil {
		return false // the upload reports it
	}
	defer jar.Close()
	entry := fmt.Sprintf("%s.class", strings.ReplaceAll(class, ".", "/"))
	return slices.ContainsFunc(jar.File, func(f *zip.File) bool { return f.Name == entry })
}
