// Package webpage is the emulator's page for people: applications, what each submitted, logs, and HDFS.
package webpage

import (
	"embed"
	"net/http"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/history"
	"github.com/bobbin/bobbin/emulator/internal/recorder"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
)

// policy lets the page load nothing but its own style and script, whatever users' text got into it.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'"

//go:embed assets
var embedded embed.FS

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
	get := func(path string, load page) { router.Handle(path, load).Methods(http.MethodGet) }
	for _, path := range []string{"/", "/cluster", "/cluster/", "/cluster/apps"} {
		get(path, s.applications)
	}
	get("/cluster/app/{id}", s.application)
	get("/cluster/app/{id}/logs", s.logs)
	get("/files{path:(?:/(?s:.*))?}", s.files)
	router.Handle("/assets/{name}", http.FileServerFS(embedded)).Methods(http.MethodGet)
}

// view is what one address shows.
type view interface{ write(*document) }

type problem struct{ cause error }

func (p problem) write(d *document) {
	d.begin("Not found")
	d.add(`<h1>Not found</h1><p>{}</p>`, p.cause)
}

type page func(*http.Request) (view, error)

func (load page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status := http.StatusOK
	shown, err := load(r)
	if err != nil {
		status, shown = http.StatusNotFound, problem{err}
	}
	var d document
	shown.write(&d)
	d.add(`</main>`)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = d.body.WriteTo(w)
}
