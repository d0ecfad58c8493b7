package mapreduce

// Java is a job's code as Java classes. It needs a cluster with Hadoop's jars.
type Java struct {
	// Jar holds the classes. It is a local path, or the URI of a jar that the nodes can read.
	Jar string
	// OldAPI says that the classes are written for org.apache.hadoop.mapred, not org.apache.hadoop.mapreduce.
	OldAPI bool

	// Classes have their binary names, so a nested one has a $, as in com.example.WordCount$Tokenizer.
	Mapper, Combiner, Reducer, Partitioner string
	// OutputKey and OutputValue are Writable classes. The maps' output has the same, unless it is given its own.
	OutputKey, OutputValue       string
	MapOutputKey, MapOutputValue string
}

func (j Java) configure(s *settings) error {
	s.set("mapreduce.job.jar", j.Jar)
	for _, class := range []struct{ name, oldKey, newKey string }{
		{j.Mapper, "mapred.mapper.class", "mapreduce.job.map.class"},
		{j.Combiner, "mapred.combiner.class", "mapreduce.job.combine.class"},
		{j.Reducer, "mapred.reducer.class", "mapreduce.job.reduce.class"},
		{j.Partitioner, "mapred.partitioner.class", "mapreduce.job.partitioner.class"},
		{s.job.InputFormat, "mapred.input.format.class", "mapreduce.job.inputformat.class"},
		{s.job.OutputFormat, "mapred.output.format.class", "mapreduce.job.outputformat.class"},
	} {
		if j.OldAPI {
			s.set(class.oldKey, class.name)
		} else {
			s.set(class.newKey, class.name)
		}
	}
	s.setOutputClasses(j.OutputKey, j.OutputValue)
	s.setMapOutputClasses(j.MapOutputKey, j.MapOutputValue)
	if j.OldAPI {
		s.useOldAPI()
	}
	return nil
}

func (s *settings) setOutputClasses(key, value string) {
	s.set("mapreduce.job.output.key.class", key)
	s.set("mapreduce.job.output.value.class", value)
}

func (s *settings) setMapOutputClasses(key, value string) {
	s.set("mapreduce.map.output.key.class", key)
	s.set("mapreduce.map.output.value.class", value)
}
