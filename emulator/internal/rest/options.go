package rest

import (
	"net/http"
	"strings"

	"github.com/gorilla/mux"
)

// NeedsNoLogin answers, below a path, the OPTIONS request with which Hadoop's clients find out how to authenticate
// (AuthenticatedURL).
func NeedsNoLogin(router *mux.Router, prefix string) {
	router.MatcherFunc(func(r *http.Request, _ *mux.RouteMatch) bool {
		return r.Method == http.MethodOptions && strings.HasPrefix(r.URL.Path, prefix)
	}).HandlerFunc(func(http.ResponseWriter, *http.Request) {})
}
