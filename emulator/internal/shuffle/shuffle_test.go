package shuffle

import (
	"encoding/binary"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeOutput(t *testing.T, dir string, damage uint32) {
	require.NoError(t, os.MkdirAll(dir, 0o700))
	index, err := binary.Append(nil, binary.BigEndian, []int64{0, 1, 2, 2, 9, 3})
	require.NoError(t, err)
	index = binary.BigEndian.AppendUint64(index, uint64(crc32.ChecksumIEEE(index)+damage))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "file.out.index"), index, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "file.out"), []byte("aabbb"), 0o600))
}

func TestFetch(t *testing.T) {
	base := t.TempDir()
	job := Job{Secret: []byte("key"), Dir: filepath.Join(base, "app")}
	writeOutput(t, filepath.Join(job.Dir, "output", "m0"), 0)
	writeOutput(t, filepath.Join(job.Dir, "output", "damaged"), 1)
	writeOutput(t, filepath.Join(base, "other"), 0)
	handler := Handler{Job: func(id string) (Job, bool) { return job, id == "j" }, Port: func() int { return 13562 }}
	fetch := func(signer Job, query string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(http.MethodGet, "/mapOutput?"+query, nil), httptest.NewRecorder()
		request.Header = http.Header{"Name": {"mapreduce"}, "Version": {"1.0.0"}, "Urlhash": {signer.sign("13562/mapOutput?" + query)}}
		handler.ServeHTTP(response, request)
		return response
	}

	const good = "job=j&reduce=1&map=m0,m0"
	response := fetch(job, good)
	assert.Equal(t, "\x02m0\x03\x09\x01bbb\x02m0\x03\x09\x01bbb", response.Body.String())
	assert.Equal(t, job.sign(job.sign("13562/mapOutput?"+good)), response.Header().Get("ReplyHash"))

	assert.Equal(t, http.StatusUnauthorized, fetch(Job{Secret: []byte("wrong")}, good).Code)
	for query, status := range map[string]int{
		"job=k&reduce=1&map=m0":          http.StatusUnauthorized,
		"job=j&reduce=-1&map=m0":         http.StatusBadRequest,
		"job=j&reduce=0":                 http.StatusBadRequest,
		"job=j&reduce=2&map=m0":          http.StatusInternalServerError,
		"job=j&reduce=0&map=damaged":     http.StatusInternalServerError,
		"job=j&reduce=0&map=../../other": http.StatusInternalServerError,
	} {
		assert.Equal(t, status, fetch(job, query).Code, query)
	}
}
