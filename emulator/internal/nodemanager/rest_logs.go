package nodemanager

import (
	"fmt"
	"html"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/internal/logformat"
)

func (n *NodeManager) serveLogList(w http.ResponseWriter, _ *http.Request, c *container) {
	logs := []object{}
	for _, log := range c.logs() {
		logs = append(logs, object{
			"fileName": log.Name(), "fileSize": strconv.FormatInt(log.Size(), 10), "lastModifiedTime": log.ModTime().Format(logformat.TimeLayout),
		})
	}
	writeJSON(w, http.StatusOK, object{"containerLogsInfo": []object{
		{"containerLogInfo": logs, "logAggregationType": "LOCAL", "containerId": c.ID, "nodeId": n.id()},
	}})
}

func (n *NodeManager) serveLog(w http.ResponseWriter, r *http.Request, c *container) {
	limit, ok := numberParameter(w, r, "size", math.MaxInt64)
	if !ok {
		return
	}
	file, info, err := c.openLog(mux.Vars(r)["name"])
	if err != nil {
		http.Error(w, "Cannot find this log on the local disk.", http.StatusNotFound)
		return
	}
	defer file.Close()
	n.mu.Lock()
	running := !c.ended
	n.mu.Unlock()
	frame := logformat.Frame{
		Container: c.ID.String(), Node: n.id(), Name: info.Name(), Size: info.Size(),
		Modified: info.ModTime().Format(logformat.TimeLayout), Running: running,
	}
	offset, length := logformat.Part(info.Size(), limit)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_ = frame.Print(w, io.NewSectionReader(file, offset, length)) // the client has gone
}

// serveLogPage is where reports and Spark's pages link to: a list of the logs, or one of them as plain text.
func (n *NodeManager) serveLogPage(w http.ResponseWriter, r *http.Request, c *container) {
	name, named := mux.Vars(r)["name"]
	if !named {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprintf(w, "<!doctype html><meta name=color-scheme content=\"light dark\"><title>%s</title><h1>Logs of %[1]s</h1><ul>\n", c.ID)
		for _, log := range c.logs() {
			link := c.logPagePath() + "/" + url.PathEscape(log.Name())
			fmt.Fprintf(w, "<li><a href=\"%s\">%s</a>, %d bytes\n", html.EscapeString(link), html.EscapeString(log.Name()), log.Size())
		}
		fmt.Fprintln(w, "</ul>")
		return
	}
	start, ok := numberParameter(w, r, "start", 0)
	if !ok {
		return
	}
	file, info, err := c.openLog(name)
	if err != nil {
		http.Error(w, "Cannot find this log on the local disk.", http.StatusNotFound)
		return
	}
	defer file.Close()
	if start < 0 {
		start, _ = logformat.Part(info.Size(), start)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.Copy(w, io.NewSectionReader(file, start, max(info.Size()-start, 0)))
}

func numberParameter(w http.ResponseWriter, r *http.Request, name string, fallback int64) (int64, bool) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return fallback, true
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		writeError(w, http.StatusBadRequest, "%s is not a number: %s", name, text)
	}
	return number, err == nil
}
