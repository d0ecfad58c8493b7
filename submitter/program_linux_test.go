package submitter_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/submitter"
)

func TestOtherSystemsShipTwoBuilds(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	for goos, own := range map[string]string{"darwin": "bobbin-task.darwin", "windows": "bobbin-task.exe"} {
		t.Run(goos, func(t *testing.T) {
			f := onEmulator(t, nil)
			job := f.job()
			job.Code, job.Settings["bobbin.go.linux-build"] = countWords, self
			_, err := f.client(submitter.OnSystem(goos)).Run(t.Context(), job)
			require.NoError(t, err)
			assert.Equal(t, "warp\t2\nweft\t1\n", f.read("out/part-00000"))
			assert.Contains(t, f.cluster.Submissions()[0].Master.Resources, own)
		})
	}
}

func TestWithoutALinuxBuildTheErrorSaysHowToMakeOne(t *testing.T) {
	f := onEmulator(t, nil)
	client, job := f.client(submitter.OnSystem("darwin")), f.job()
	job.Code, job.Settings["bobbin.go.arch"] = countWords, "abacus"
	_, err := client.Submit(t.Context(), job)
	assert.ErrorContains(t, err, "Run `go test -c -o job-linux github.com/bobbin/bobbin/submitter`")
	assert.ErrorContains(t, err, "GOOS=linux GOARCH=abacus CGO_ENABLED=0")

	job.Settings["bobbin.go.linux-build"] = localFile(t, "job.exe", "MZ")
	_, err = client.Submit(t.Context(), job)
	assert.ErrorContains(t, err, "job.exe is not a Linux executable")
}
