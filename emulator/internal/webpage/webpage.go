// Package webpage is the emulator's page for people: applications, what each submitted, logs, and HDFS.
package webpage

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/history"
	"github.com/bobbin/bobbin/emulator/internal/recorder"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// policy lets the page load nothing but its own style and script, whatever users' text got into it.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'"

//go:embed assets pages.html
var embedded embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"clock":     func(t time.Time) string { return t.Format(time.TimeOnly) },
		"since":     func(start, t time.Time) string { return "+" + t.Sub(start).Round(time.Millisecond).String() },
		"percent":   func(fraction float32) int { return int(100 * fraction) },
		"outcome":   outcome,
		"fileURL":   func(path string) string { return (&url.URL{Path: "/files" + path}).EscapedPath() },
		"firstLine": func(text string) string { return strings.SplitN(text, "\n", 2)[0] },
		"join":      strings.Join,
	}).ParseFS(embedded, "pages.html"))
})

// outcome is the one word for an application: FINISHED alone would pass for a success.
func outcome(app yarn.ApplicationReport) string {
	if app.State == yarn.StateFinished {
		return string(app.FinalStatus)
	}
	return string(app.State)
}

// Site is what the page shows. It sees all, as the user who started the cluster does.
type Site struct {
	Env             *env.Env
	HDFS            *hdfs.HDFS
	ResourceManager *resourcemanager.ResourceManager
	Recorder        *recorder.Recorder
	History         *history.Server
}

// Routes attaches the page, at the addresses that Hadoop's own has where it has them.
func (s Site) Routes(router *mux.Router) {
	get := func(path, name string, load func(*http.Request) (any, error)) {
		router.Handle(path, page{name, load}).Methods(http.MethodGet)
	}
	for _, path := range []string{"/", "/cluster", "/cluster/", "/cluster/apps"} {
		get(path, "applications", s.applications)
	}
	get("/cluster/app/{id}", "application", s.application)
	get("/cluster/app/{id}/logs", "logs", s.logs)
	get("/files{path:(?:/(?s:.*))?}", "files", s.files)
	router.Handle("/assets/{name}", http.FileServerFS(embedded)).Methods(http.MethodGet)
}

type page struct {
	template string
	load     func(*http.Request) (any, error)
}

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, status := p.template, http.StatusOK
	data, err := p.load(r)
	if err != nil {
		name, status, data = "problem", http.StatusNotFound, err.Error()
	}
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w)
}
