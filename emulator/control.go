package emulator

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/emulator/internal/env"
)

const maxControlBody = 1 << 20

// startControl attaches the control API, which gives other languages what Cluster gives Go.
func (c *Cluster) startControl() error {
	c.ports.Web(env.Endpoint{Service: env.ResourceManagerWeb}, func(router *mux.Router) {
		router.Handle("/bobbin/site", control(c.getSite)).Methods(http.MethodGet)
		router.HandleFunc("/bobbin/site/{name}", c.getSiteFile).Methods(http.MethodGet)
		router.Handle("/bobbin/submissions", control(c.getSubmissions)).Methods(http.MethodGet)
		router.Handle("/bobbin/failover", control(c.postFailover)).Methods(http.MethodPost)
		router.Handle("/bobbin/reset", control(c.postReset)).Methods(http.MethodPost)
		router.Handle("/bobbin/advertise", control(c.postAdvertise)).Methods(http.MethodPost)
		router.Handle("/bobbin/clock", control(c.postClock)).Methods(http.MethodPost)
	})
	return nil
}

// control is a call of the control API. Its result is sent as JSON, and its error as {"error": …} with status 400.
type control func(*http.Request) (any, error)

func (call control) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxControlBody)
	result, err := call(r)
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		result = map[string]string{"error": err.Error()}
	}
	_ = json.NewEncoder(w).Encode(result)
}

func readBody[T any](r *http.Request) (body T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil {
		return body, fmt.Errorf("read the request's JSON: %w", err)
	}
	return body, nil
}

func (c *Cluster) getSite(*http.Request) (any, error) {
	site := c.Conf().Masked()
	files, err := site.SiteFiles()
	settings, texts := map[string]string{}, map[string]string{}
	for _, key := range site.SetKeys() {
		settings[key] = site.Get(key)
	}
	for name, text := range files {
		texts[name] = string(text)
	}
	return map[string]any{"settings": settings, "files": texts}, err
}

func (c *Cluster) getSiteFile(w http.ResponseWriter, r *http.Request) {
	files, err := c.Conf().Masked().SiteFiles()
	text, ok := files[mux.Vars(r)["name"]]
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case !ok:
		http.NotFound(w, r)
	default:
		w.Header().Set("Content-Type", "application/xml")
		_, _ = w.Write(text)
	}
}

func (c *Cluster) getSubmissions(*http.Request) (any, error) {
	submissions := c.Submissions()
	for i := range submissions {
		shown := inspect.Report{Submission: &submissions[i].Submission}
		shown.Mask(c.env.Conf)
		submissions[i].Submission = *shown.Submission
	}
	return map[string]any{"submissions": submissions}, nil
}

func (c *Cluster) postReset(r *http.Request) (any, error) {
	return struct{}{}, c.Reset(r.Context())
}

func (c *Cluster) postAdvertise(r *http.Request) (any, error) {
	body, err := readBody[struct{ Address string }](r)
	if err == nil {
		err = c.Advertise(body.Address)
	}
	if err != nil {
		return nil, err
	}
	return c.getSite(r)
}

func (c *Cluster) postClock(r *http.Request) (any, error) {
	body, err := readBody[struct{ Advance string }](r)
	if err != nil {
		return nil, err
	}
	d, err := time.ParseDuration(body.Advance)
	if err != nil || d < 0 {
		return nil, errors.New(`"advance" takes a time such as "90s" or "2h"`)
	}
	c.Advance(d)
	return map[string]any{"now": c.env.Clock.Now()}, nil
}
