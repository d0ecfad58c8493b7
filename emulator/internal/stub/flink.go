package stub

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

type object = map[string]any

// newJobManager answers the REST calls that list and cancel a job and shut a cluster down. A session has no job.
func newJobManager(launched *env.Launched, started time.Time, end func(yarn.FinalStatus)) http.Handler {
	id := fmt.Sprintf("%.16x", sha256.Sum256([]byte(launched.ID.Attempt.Application.String())))
	jobs := []object{}
	if !strings.Contains(launched.MainClass, "Session") {
		jobs = append(jobs, runningJob(id, started))
	}
	// The reply must be out before the port closes.
	replyAndEnd := func(w http.ResponseWriter, status int, final yarn.FinalStatus) {
		reply(w, status, object{})
		_ = http.NewResponseController(w).Flush()
		end(final)
	}
	router := mux.NewRouter()
	const version = "{version:(?:v1/)?}"
	router.HandleFunc("/"+version+"jobs/overview", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"jobs": jobs})
	}).Methods(http.MethodGet)
	router.HandleFunc("/"+version+"jobs/{id}", func(w http.ResponseWriter, r *http.Request) {
		if asked := mux.Vars(r)["id"]; asked != id || len(jobs) == 0 {
			reply(w, http.StatusNotFound, object{"errors": []string{"Job " + asked + " could not be found."}})
			return
		}
		replyAndEnd(w, http.StatusAccepted, yarn.FinalKilled)
	}).Methods(http.MethodPatch)
	router.HandleFunc("/"+version+"cluster", func(w http.ResponseWriter, _ *http.Request) {
		replyAndEnd(w, http.StatusOK, yarn.FinalSucceeded)
	}).Methods(http.MethodDelete)
	router.NotFoundHandler, router.MethodNotAllowedHandler = http.HandlerFunc(refuse), http.HandlerFunc(refuse)
	return router
}

// runningJob has every field that the stock client requires.
func runningJob(id string, started time.Time) object {
	return object{
		"jid": id, "name": "stubbed by bobbin", "state": "RUNNING", "start-time": started.UnixMilli(), "end-time": -1,
		"duration": 0, "last-modification": started.UnixMilli(), "tasks": object{"total": 0},
	}
}

func refuse(w http.ResponseWriter, r *http.Request) {
	reply(w, http.StatusNotImplemented, object{"errors": []string{
		fmt.Sprintf("this JobManager is stubbed by bobbin, and does not support %s %s", r.Method, r.URL.Path),
	}})
}

func reply(w http.ResponseWriter, status int, body object) {
	data, _ := json.Marshal(body)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	w.WriteHeader(status)
	_, _ = w.Write(data)
}
