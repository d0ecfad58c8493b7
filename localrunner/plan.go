package localrunner

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/input"
	"github.com/bobbin/bobbin/localrunner/internal/keys"
	"github.com/bobbin/bobbin/localrunner/internal/output"
	"github.com/bobbin/bobbin/localrunner/internal/sorter"
)

const (
	mapred    = "org.apache.hadoop.mapred."
	streaming = "org.apache.hadoop.streaming."

	maxReduces = 100_000
)

// plan is all that a job's configuration tells the engine.
type plan struct {
	input    *input.Format
	mapper   stage[record.Source]
	combiner *stage[record.Groups]
	reducer  stage[record.Groups]
	reduces  int
	sort     sorter.Config // without Memory and Dir

	output      *output.Format
	outputDir   *fs.Path // nil if there is none
	markSuccess bool

	budget      int64 // bytes
	timeout     time.Duration
	maxCounters int
	phases      map[mapreduce.TaskType]phaseLimits
}

// phaseLimits are those of the maps, or of the reduces.
type phaseLimits struct {
	slots, attempts, failedPercent int
}

func newPlan(job *conf.Conf) (*plan, error) {
	settings := job.Reader()
	p := &plan{reduces: settings.Int("mapreduce.job.reduces", 1)}
	if p.reduces < 0 || p.reduces > maxReduces {
		settings.Reject("mapreduce.job.reduces", fmt.Errorf("the engine runs 0 to %d reducers", maxReduces))
	}
	p.readLimits(job, settings)
	err := p.readClasses(job, settings)
	return p, cmp.Or(err, settings.Err())
}

func (p *plan) readClasses(job *conf.Conf, settings *conf.Reader) (err error) {
	if err := p.checkFramework(settings); err != nil {
		return err
	}
	if p.input, err = input.ReadFormat(settings); err != nil {
		return err
	}
	if p.mapper, err = readMapper(settings, p.input.Lines); err != nil {
		return err
	}
	if p.reduces > 0 {
		if err := cmp.Or(p.readReducers(settings), p.readShuffle(job, settings)); err != nil {
			return err
		}
	}
	return p.readOutput(settings)
}

// checkFramework refuses a job that replaces a part of MapReduce itself.
func (p *plan) checkFramework(settings *conf.Reader) error {
	if settings.Bool("mapred.mapper.new-api", false) {
		return record.Unsupported("mapper", settings.Trimmed("mapreduce.job.map.class", "org.apache.hadoop.mapreduce.Mapper"))
	}
	if p.reduces > 0 && settings.Bool("mapred.reducer.new-api", false) {
		return record.Unsupported("reducer", settings.Trimmed("mapreduce.job.reduce.class", "org.apache.hadoop.mapreduce.Reducer"))
	}
	if class := settings.Trimmed("mapred.output.committer.class", ""); class != "" && class != mapred+"FileOutputCommitter" {
		return record.Unsupported("output committer", class)
	}
	for _, key := range []string{"mapreduce.map.skip.maxrecords", "mapreduce.reduce.skip.maxgroups"} {
		if settings.Int64(key, 0) > 0 {
			return record.Unsupported("skipping of bad records that is asked for by", key)
		}
	}
	return nil
}

func (p *plan) readReducers(settings *conf.Reader) (err error) {
	if p.reducer, err = readReducer(settings, "reducer"); err != nil || settings.Trimmed("mapred.combiner.class", "") == "" {
		return err
	}
	combiner, err := readReducer(settings, "combiner")
	p.combiner = &combiner
	return err
}

func (p *plan) readShuffle(job *conf.Conf, settings *conf.Reader) error {
	keyClass, valueClass := output.JobClasses(settings)
	key, keyErr := record.TypeOf(settings.Trimmed("mapreduce.map.output.key.class", keyClass))
	value, valueErr := record.TypeOf(settings.Trimmed("mapreduce.map.output.value.class", valueClass))
	order, orderErr := keys.ReadOrder(settings, "mapreduce.job.output.key.comparator.class", key)
	partitioner, partitionerErr := keys.ReadPartitioner(job, settings, key, p.reduces)
	p.sort = sorter.Config{Types: record.Types{Key: key, Value: value}, Order: order, Partitioner: partitioner}

	// None of these changes a job's output, so long as it is a class of Hadoop's: see record.NewGrouper.
	_, groupErr := keys.ReadOrder(settings, "mapreduce.job.output.group.comparator.class", key)
	_, combineErr := keys.ReadOrder(settings, "mapreduce.job.combiner.group.comparator.class", key)
	var codecErr error
	if settings.Bool("mapreduce.map.output.compress", false) {
		_, codecErr = codec.ByClass(settings.Trimmed("mapreduce.map.output.compress.codec", codec.DefaultClass))
	}
	return cmp.Or(keyErr, valueErr, orderErr, partitionerErr, groupErr, combineErr, codecErr)
}

func (p *plan) readOutput(settings *conf.Reader) (err error) {
	if p.output, err = output.ReadFormat(settings); err != nil {
		return err
	}
	p.markSuccess = settings.Bool("mapreduce.fileoutputcommitter.marksuccessfuljobs", true)
	if name := settings.String("mapreduce.output.fileoutputformat.outputdir", ""); name != "" {
		dir, err := fs.ParsePath(name)
		p.outputDir = &dir
		return err
	}
	if p.output.Writes() {
		const invalidJobConf exception.Class = mapred + "InvalidJobConfException"
		return invalidJobConf.Errorf("Output directory not set in JobConf.")
	}
	return nil
}

func (p *plan) readLimits(job *conf.Conf, settings *conf.Reader) {
	const budgetKey = "mapreduce.task.io.sort.mb"
	cores := runtime.GOMAXPROCS(0)
	megabytes := max(256, 64*cores)
	if job.IsSet(budgetKey) {
		if megabytes = settings.Int(budgetKey, 1); megabytes < 1 || megabytes > 2047 {
			settings.Reject(budgetKey, errors.New("Invalid size: Hadoop takes 1 to 2047"))
		}
	}
	p.budget = int64(megabytes) << 20
	p.timeout = time.Duration(min(settings.Int64("mapreduce.task.timeout", 600000), 1<<40)) * time.Millisecond
	p.maxCounters = settings.Int("mapreduce.job.counters.max", 120)
	p.phases = map[mapreduce.TaskType]phaseLimits{}
	for _, kind := range []mapreduce.TaskType{mapreduce.MapTask, mapreduce.ReduceTask} {
		name := sideName(kind)
		slotsKey := "mapreduce.local." + name + ".tasks.maximum"
		limits := phaseLimits{
			slots:         settings.Int(slotsKey, cores),
			attempts:      settings.Int("mapreduce."+name+".maxattempts", 4),
			failedPercent: settings.Int("mapreduce."+name+".failures.maxpercent", 0),
		}
		if limits.slots < 1 {
			settings.Reject(slotsKey, errors.New("it must be at least 1"))
		}
		if running := settings.Int("mapreduce.job.running."+name+".limit", 0); running > 0 {
			limits.slots = min(limits.slots, running)
		}
		limits.slots = min(limits.slots, 2*megabytes) // so that each has some memory
		p.phases[kind] = limits
	}
}

// sideName is the word for a kind of task in the names of settings.
func sideName(kind mapreduce.TaskType) string {
	if kind == mapreduce.MapTask {
		return "map"
	}
	return "reduce"
}
