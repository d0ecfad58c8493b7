package flinkcmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/submitter/flink"
)

func TestRunTakesFlinksSpellingsAndLeavesTheJobsArgumentsAlone(t *testing.T) {
	line := "-t yarn-per-job -Da=1=2 -D b=2 -yDc=3 -yjm 1024 -ytm 2g -yt x -yt y;z --class=Main -parallelism 2 -d job.jar -d --wait --help"
	given, err := parse(append(runOptions(), commonOptions()...), strings.Fields(line), true)
	require.NoError(t, err)
	job, err := (&invocation{given: given}).job()
	require.NoError(t, err)
	assert.Equal(t, flink.Job{Jar: "job.jar", MainClass: "Main", Parallelism: 2, Detached: true, Args: []string{"-d", "--wait", "--help"}}, job)
	assert.False(t, given.has("wait"))

	config, err := flink.LoadConfig(flink.Installation{})
	require.NoError(t, err)
	require.NoError(t, given.configure(config))
	for key, want := range map[string]string{
		"execution.target": "yarn-per-job", "a": "1=2", "b": "2", "c": "3", "yarn.ship-files": "x;'y;z'",
		"jobmanager.memory.process.size": "1024m", "taskmanager.memory.process.size": "2g",
	} {
		assert.Equal(t, want, config.Get(key))
	}
}

func TestMistakesOnTheCommandLineAreNamed(t *testing.T) {
	for line, want := range map[string]string{"-x job.jar": "-x is not an option", "-c": "-c needs a value", "-py job.py": "PyFlink", "--wait=no": "--wait"} {
		_, err := parse(runOptions(), strings.Fields(line), true)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-s -D a=b -yid x -- id")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		if given, err := parse(append(cancelAction().options(), commonOptions()...), args, false); err == nil {
			assert.LessOrEqual(t, len(given.choices)+len(given.words), len(args))
		}
	})
}
