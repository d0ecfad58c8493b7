package webhdfs

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/gorilla/mux"
	"github.com/stretchr/testify/assert"
)

func TestFsckIsRefusedByName(t *testing.T) {
	router := mux.NewRouter()
	Server{}.NameNodeRoutes(router)
	for query, status := range map[string]int{"": http.StatusOK, "&listcorruptfileblocks=1": http.StatusNotImplemented} {
		answer := httptest.NewRecorder()
		router.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/fsck?ugi=ann&path=%2F"+query, nil))
		assert.Equal(t, status, answer.Code)
		assert.Equal(t, "bobbin does not support fsck\n", answer.Body.String())
	}
}
