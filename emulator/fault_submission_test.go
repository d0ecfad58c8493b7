package emulator_test

import (
	"context"
	"log/slog"
	"math"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/racetest"
	"github.com/bobbin/bobbin/submitter"
)

// The calls are those of the submitter, and also those that the node and the master make while the job runs.
func TestJobSurvivesTheLossOfEachReply(t *testing.T) {
	calls := &struckCalls{Handler: slog.DiscardHandler, names: map[string]bool{}}
	t.Run("no reply lost", func(t *testing.T) {
		runsExactlyOnce(t, emulator.Config{Log: slog.New(calls)}, emulator.Fault{Op: "*", Delay: 1})
	})
	require.Subset(t, calls.names, map[string]bool{"getNewApplication": true, "create": true, "addBlock": true, "submitApplication": true, "delete": true})

	for name := range calls.names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for skip, fired := 0, true; fired && skip < racetest.Size(math.MaxInt, 1); skip++ {
				fired = false
				t.Run(strconv.Itoa(skip+1), func(t *testing.T) {
					fired = runsExactlyOnce(t, emulator.Config{}, emulator.Fault{Op: name, DropReply: true, Skip: skip, Times: 1})
				})
			}
		})
	}
}

func runsExactlyOnce(t *testing.T, config emulator.Config, fault emulator.Fault) (fired bool) {
	c := emulator.StartT(t, config)
	files := filesOf(t, c)
	require.NoError(t, put(t, files, "/in"))
	client, err := submitter.New(c.Conf())
	require.NoError(t, err)
	defer client.Close()

	injected := c.Inject(fault)
	result, err := client.Run(t.Context(), &mapreduce.Job{Input: []string{"/in"}, Output: "/out", Code: mapreduce.Streaming{Mapper: "cat"}})
	injected.Remove()

	require.NoError(t, err)
	assert.EqualValues(t, 1, result.Counters.MapInputRecords())
	part, err := files.ReadFile(t.Context(), fs.Path{Path: "/out/part-00000"})
	require.NoError(t, err)
	assert.Equal(t, "data\t\n", string(part))

	rm := yarnClient(t, c)
	applications, err := rm.Applications(t.Context(), yarn.ApplicationFilter{})
	require.NoError(t, err)
	require.Len(t, applications, 1)
	assert.Len(t, c.Submissions(), 1)
	_, err = rm.Await(t.Context(), applications[0].ID, func(r yarn.ApplicationReport) bool { return r.State.Ended() })
	require.NoError(t, err)
	staged, err := files.List(t.Context(), fs.Path{Path: "/tmp/hadoop-yarn/staging/" + conf.User() + "/.staging"})
	require.NoError(t, err)
	assert.Empty(t, staged)
	return injected.Fired() > 0
}

// struckCalls learns from the cluster's log which calls a fault has fired on.
type struckCalls struct {
	slog.Handler
	mu    sync.Mutex
	names map[string]bool
}

func (*struckCalls) Enabled(context.Context, slog.Level) bool { return true }

func (s *struckCalls) Handle(_ context.Context, record slog.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for attribute := range record.Attrs {
		if record.Message == "fault fired" && attribute.Key == "call" {
			s.names[attribute.Value.String()] = true
		}
	}
	return nil
}
