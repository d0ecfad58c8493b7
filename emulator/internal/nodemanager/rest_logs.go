package nodemanager

import (
	"fmt"
	"html"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"os"
	"strconv"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/internal/logformat"
)

func (n *NodeManager) getLogList(r *http.Request) (rest.Reply, error) {
	c, err := n.namedContainer(r)
	if err != nil {
		return rest.Reply{}, err
	}
	logs := rest.List(c.logs(), func(log fs.FileInfo) rest.Object {
		return rest.Fields("fileName", log.Name(), "fileSize", strconv.FormatInt(log.Size(), 10),
			"lastModifiedTime", log.ModTime().Format(logformat.TimeLayout))
	})
	local := rest.Fields("containerLogInfo", logs, "logAggregationType", "LOCAL", "containerId", c.ID, "nodeId", n.id())
	return rest.Reply{Root: "containerLogsInfoes", Style: rest.Quoted, Body: rest.Fields("containerLogsInfo", local)}, nil
}

// streaming is for an answer that may be too long for a rest.Reply. serve returns an error only before it has written.
func (n *NodeManager) streaming(serve func(http.ResponseWriter, *http.Request, *container) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		c, err := n.namedContainer(r)
		if err == nil {
			err = serve(w, r, c)
		}
		if err != nil {
			rest.Handler(func(*http.Request) (rest.Reply, error) { return rest.Reply{}, err }).ServeHTTP(w, r)
		}
	}
}

// namedLog opens the log that a request names, and reads its one numeric parameter into number.
func namedLog(r *http.Request, c *container, parameter string, number *int64) (file *os.File, info fs.FileInfo, err error) {
	if text := r.URL.Query().Get(parameter); text != "" {
		if *number, err = strconv.ParseInt(text, 10, 64); err != nil {
			return nil, nil, rest.BadRequest("%s is not a number: %s", parameter, text)
		}
	}
	if file, info, err = c.openLog(mux.Vars(r)["name"]); err != nil {
		return nil, nil, rest.NotFound("Cannot find this log on the local disk.")
	}
	return file, info, nil
}

func serveFramedLog(w http.ResponseWriter, r *http.Request, c *container) error {
	limit := int64(math.MaxInt64)
	file, info, err := namedLog(r, c, "size", &limit)
	if err != nil {
		return err
	}
	defer file.Close()
	c.node.mu.Lock()
	running := !c.ended
	c.node.mu.Unlock()
	frame := logformat.Frame{
		Container: c.ID.String(), Node: c.node.id(), Name: info.Name(), Size: info.Size(),
		Modified: info.ModTime().Format(logformat.TimeLayout), Running: running,
	}
	offset, length := logformat.Part(info.Size(), limit)
	_ = frame.Print(w, io.NewSectionReader(file, offset, length)) // fails only if the client has gone
	return nil
}

// servePlainLog is where Spark's and Flink's pages link to.
func servePlainLog(w http.ResponseWriter, r *http.Request, c *container) error {
	var start int64
	file, info, err := namedLog(r, c, "start", &start)
	if err != nil {
		return err
	}
	defer file.Close()
	if start < 0 {
		start, _ = logformat.Part(info.Size(), start)
	}
	_, _ = io.Copy(w, io.NewSectionReader(file, start, max(info.Size()-start, 0)))
	return nil
}

// serveLogIndex is where reports link to.
func serveLogIndex(w http.ResponseWriter, _ *http.Request, c *container) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, "<!doctype html><meta name=color-scheme content=\"light dark\"><title>%s</title><h1>Logs of %[1]s</h1><ul>\n", c.ID)
	for _, log := range c.logs() {
		link := c.logPagePath() + "/" + url.PathEscape(log.Name())
		fmt.Fprintf(w, "<li><a href=\"%s\">%s</a>, %d bytes\n", html.EscapeString(link), html.EscapeString(log.Name()), log.Size())
	}
	fmt.Fprintln(w, "</ul>")
	return nil
}
