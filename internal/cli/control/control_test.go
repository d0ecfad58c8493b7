package control

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestAnAnswerPastTheLimitIsRefused(t *testing.T) {
	limittest.Cap(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "67108865") }))
	defer server.Close()
	assert.ErrorContains(t, Call(t.Context(), server.URL, http.MethodGet, "site", nil, new(any)), "larger than the limit of 64 MB")
}
