package applogs

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/logformat"
	"github.com/bobbin/bobbin/internal/web"
)

func FuzzNodesFrame(f *testing.F) {
	f.Add("LogType:a\nLogLength:2\n"+logformat.ContentsMark+"ab\nEnd of LogType:a", int64(-1))
	var page atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page.Load().(string)) }))
	defer server.Close()
	identity, err := auth.New(conf.New(), "", "ann")
	require.NoError(f, err)
	client, err := web.New(conf.New(), identity, nil)
	require.NoError(f, err)
	defer client.Close()
	f.Fuzz(func(t *testing.T, text string, limit int64) {
		page.Store(text)
		r := reader{Query: Query{Bytes: limit}, visit: func(_ Log, content io.Reader) error {
			log, err := io.ReadAll(content)
			assert.True(t, strings.Contains(text, logformat.ContentsMark+string(log)))
			return err
		}}
		_ = r.readLog(t.Context(), client.Service("the node", server.URL), Log{})
	})
}
