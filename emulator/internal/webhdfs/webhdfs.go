// Package webhdfs is HDFS's REST API: the NameNode's part, which sends transfers on to the DataNode, and the DataNode's.
package webhdfs

import (
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"strings"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/exception"
)

// rootURLPath is where the file system's root is in a URL.
const rootURLPath = "/webhdfs/v1"

// nameNodeParameter marks a request that the NameNode has sent on. It tells the two apart when they share a port.
const nameNodeParameter = "namenoderpcaddress"

const forbidden exception.Class = "org.apache.hadoop.security.authorize.AuthorizationException"

// Server answers for one file system.
type Server struct {
	Env  *env.Env
	HDFS *hdfs.HDFS
}

// call is one request.
type call struct {
	Server
	parameters
	w    http.ResponseWriter
	r    *http.Request
	ns   *namespace.Namespace
	user *namespace.User
	path string
}

// operation returns the JSON to answer with, or nil for no body or for an answer that it has written itself.
type operation func(*call) (object, error)

type object = map[string]any

// NameNodeRoutes adds the NameNode's part. On a shared port it goes after the DataNode's.
func (s Server) NameNodeRoutes(router *mux.Router) {
	router.MatcherFunc(underPrefix).Handler(s.handler(nameNodeOperations()))
	router.Path("/fsck").HandlerFunc(refuseFsck)
}

// refuseFsck answers with status 200, since only then does DFSck print the text. It fails on a last line that it does not
// know. A listing of corrupt blocks would take that line for a block and ask again without end, so it gets an error status.
func refuseFsck(w http.ResponseWriter, r *http.Request) {
	status := http.StatusOK
	if r.URL.Query().Has("listcorruptfileblocks") {
		status = http.StatusNotImplemented
	}
	http.Error(w, "bobbin does not support fsck", status)
}

// DataNodeRoutes adds the DataNode's part.
func (s Server) DataNodeRoutes(router *mux.Router) {
	operations := s.handler(map[string]operation{
		"PUT CREATE": (*call).create, "POST APPEND": (*call).append, "GET OPEN": (*call).open, "GET GETFILECHECKSUM": (*call).checksum,
	})
	router.MatcherFunc(underPrefix).Queries(nameNodeParameter, "").HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.HDFS.DataNodeIsDown() {
			panic(http.ErrAbortHandler)
		}
		operations(w, r)
	})
}

func underPrefix(r *http.Request, _ *mux.RouteMatch) bool { return Operation(r) != "" }

// Operation is the op of a WebHDFS request, in capitals, and empty for any other request.
func Operation(r *http.Request) string {
	if r.URL.Path != rootURLPath && !strings.HasPrefix(r.URL.Path, rootURLPath+"/") {
		return ""
	}
	return cmp.Or(strings.ToUpper(lowerKeys(r.URL.Query()).Get("op")), "NULL")
}

func (s Server) handler(operations map[string]operation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch result, err := s.run(operations, w, r); {
		case err != nil:
			WriteError(w, err)
		case result != nil:
			writeJSON(w, http.StatusOK, result)
		}
	}
}

func (s Server) run(operations map[string]operation, w http.ResponseWriter, r *http.Request) (object, error) {
	op := Operation(r)
	run, known := operations[r.Method+" "+op]
	switch {
	case known:
	case op == "NULL" || leftOut(op):
		return nil, exception.UnsupportedOperation.Errorf("op=%s is not supported", op)
	default:
		return nil, badParameter("op", "%s is not a valid %s operation.", op, r.Method)
	}
	p, err := readParameters(r.URL.Query(), s.HDFS.Defaults)
	if err != nil {
		return nil, err
	}
	c := &call{Server: s, parameters: p, w: w, r: r, ns: s.HDFS.Namespace, path: cmp.Or(strings.TrimPrefix(r.URL.Path, rootURLPath), "/")}
	if err := c.logIn(); err != nil {
		return nil, err
	}
	return run(c)
}

func (c *call) logIn() error {
	name := cmp.Or(c.Get("user.name"), c.Env.Conf.Get("hadoop.http.staticuser.user"))
	if other := cmp.Or(c.Get("doas"), name); other != name {
		if address, _, _ := net.SplitHostPort(c.r.RemoteAddr); !c.HDFS.MayImpersonate(name, other, address) {
			return forbidden.Errorf("User: %s is not allowed to impersonate %s", name, other)
		}
		name = other
	}
	c.user = c.HDFS.User(name)
	return nil
}

// WriteError answers with an exception, as Hadoop's REST services do.
func WriteError(w http.ResponseWriter, err error) {
	thrown, status := exception.From(err), http.StatusForbidden
	switch thrown.Class.Short() {
	case "FileNotFoundException":
		status = http.StatusNotFound
	case "IllegalArgumentException", "HadoopIllegalArgumentException", "InvalidPathException", "UnsupportedOperationException":
		status = http.StatusBadRequest
	}
	writeJSON(w, status, object{"RemoteException": object{"exception": thrown.Class.Short(), "javaClassName": thrown.Class, "message": thrown.Message}})
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has gone
}
