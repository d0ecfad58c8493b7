// Package streamingcmd is `bobbin streaming`, which takes the place of `mapred streaming`.
package streamingcmd

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/cli/submitting"
	"github.com/bobbin/bobbin/internal/exception"
)

const help = `Run a MapReduce job whose mapper and reducer are commands, as mapred streaming does.
With no cluster configured, the job runs on an embedded one and paths are your own files.

Generic options, which come first:
  -D KEY=VALUE, -conf FILE, -fs URI, -jt HOST:PORT|local
  -files A,B#NAME, -archives A,B#NAME, -libjars A,B

Options:
  -input PATH...         files, folders or globs (required)
  -output PATH           a folder that does not exist yet (required)
  -mapper CMD|CLASS      the map step
  -combiner CMD|CLASS    a reduce step for each map's output
  -reducer CMD|CLASS     the reduce step; also aggregate, or NONE
  -numReduceTasks N      the number of part files; 0 skips sorting and reducing
  -file FILE...          put a file into each task's folder
  -cmdenv NAME=VALUE     set a variable for the commands
  -inputformat CLASS, -outputformat CLASS, -partitioner CLASS
  -inputreader SPEC      a record reader, as in StreamXmlRecordReader,begin=<a>,end=</a>
  -io ID                 text, typedbytes, rawbytes or keyonlytext
  -lazyOutput            make no empty part files
  -mapdebug CMD, -reducedebug CMD
  -background            submit, and do not wait
  -verbose               print the job's settings
  -jobconf, -dfs, -additionalconfspec, -cacheFile, -cacheArchive
                         older forms of -D, -fs, -conf, -files and -archives`

// Command returns `bobbin streaming`.
func Command() *cobra.Command {
	var flags submitting.Flags
	cmd := command.HadoopStyle(&cobra.Command{
		Use:   "streaming [GENERIC OPTIONS] -input PATH -output PATH [OPTIONS]",
		Short: "Run a MapReduce job whose mapper and reducer are commands",
		Long:  help,
		Example: `  bobbin streaming -input docs -output counts -mapper 'tr -s " " "\n"' -reducer 'uniq -c'
  bobbin streaming --on yarn -D mapreduce.job.reduces=4 -files map.py -input /logs -output /out -mapper map.py`,
	}, func(cmd *cobra.Command, args []string) error { return run(cmd, &flags, args) })
	flags.Register(cmd)
	return cmd
}

func run(cmd *cobra.Command, flags *submitting.Flags, args []string) (err error) {
	generic, rest, err := command.ParseGeneric(args)
	if err != nil {
		return err
	}
	given, err := parseOptions(rest)
	if err != nil {
		return fmt.Errorf("%w\nTry `%s --help` for more information.", err, cmd.CommandPath())
	}
	if given.has("help") || given.has("info") {
		return cmd.Help()
	}
	job, settings, err := given.job(generic)
	if err != nil {
		return err
	}
	session, err := flags.Start(cmd, settings, given.has("background"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	if given.has("verbose") {
		if err := session.PrintSettings(job, "STREAM: "); err != nil {
			return err
		}
	}
	return submit(cmd, session, job, given.has("background"))
}

func submit(cmd *cobra.Command, session *submitting.Session, job *mapreduce.Job, background bool) error {
	handle, err := session.Submit(cmd.Context(), job)
	if handle == nil {
		return withStatus(err)
	}
	finish := session.Wait
	if background {
		finish = session.Detach
	}
	if err := finish(cmd.Context(), handle); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Output directory:", job.Output)
	return nil
}

// withStatus gives a failed submission the exit status that StreamJob gives it. That class means 4 for an output that
// exists, but catches another exception of the same name, so 5 it is.
func withStatus(err error) error {
	_, decided := errors.AsType[*command.Exit](err)
	_, badValue := errors.AsType[*conf.ValueError](err)
	switch {
	case err == nil || decided || badValue || exception.IllegalArgument.Matches(err) || errors.Is(err, errors.ErrUnsupported):
		return err
	case errors.Is(err, os.ErrNotExist):
		return &command.Exit{Status: 2, Err: err}
	default:
		return &command.Exit{Status: 5, Err: err}
	}
}
