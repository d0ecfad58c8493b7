// Package rest is what the REST APIs of YARN and the history server share: documents that go out as JSON or XML, bodies
// that come in as either, and Hadoop's form of errors.
package rest

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// HadoopVersion is the release that the emulator answers as.
const HadoopVersion = "3.4.2"

// The exceptions that have an HTTP status of their own.
const (
	notFound       exception.Class = "org.apache.hadoop.yarn.webapp.NotFoundException"
	badRequest     exception.Class = "org.apache.hadoop.yarn.webapp.BadRequestException"
	forbidden      exception.Class = "org.apache.hadoop.yarn.webapp.ForbiddenException"
	webApplication exception.Class = "javax.ws.rs.WebApplicationException"
)

// Style is one of the ways in which Jersey turns a document into JSON.
type Style int

const (
	// Wrapped puts the fields in an object under the root's name.
	Wrapped Style = iota
	// Bare leaves the root out.
	Bare
	// Quoted leaves the root out, makes every value a string, and gives a list of one as that one.
	Quoted
)

// Reply is an answer. With no Root, its body is Text.
type Reply struct {
	Status   int // 200 if unset
	Location string
	Root     string
	Style    Style
	Body     Object
	Text     string
}

// Document is a Wrapped reply.
func Document(root string, body Object) Reply { return Reply{Root: root, Body: body} }

// Handler answers in XML if the request prefers that, and otherwise in JSON. Its error goes out as a RemoteException.
type Handler func(*http.Request) (Reply, error)

func (handle Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := handle(r)
	if err != nil {
		reply = failure(exception.From(err))
	}
	contentType, body := "text/plain;charset=utf-8", []byte(reply.Text)
	switch {
	case reply.Root == "":
	case prefersXML(r.Header.Get("Accept")):
		contentType, body = "application/xml;charset=utf-8", reply.xml()
	default:
		contentType, body = "application/json;charset=utf-8", reply.json()
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache")
	if reply.Location != "" {
		w.Header().Set("Location", reply.Location)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = w.Write(body)
}

func prefersXML(accept string) bool {
	before, _, found := strings.Cut(strings.ToLower(accept), "application/xml")
	return found && !strings.Contains(before, "application/json")
}

// failure follows GenericExceptionHandler, for which what it does not know is a 503.
func failure(thrown *exception.Error) Reply {
	status := http.StatusServiceUnavailable
	switch thrown.Class {
	case notFound, exception.FileNotFound, exception.IO:
		status = http.StatusNotFound
	case badRequest, exception.IllegalArgument, exception.UnsupportedOperation:
		status = http.StatusBadRequest
	case forbidden:
		status = http.StatusForbidden
	case webApplication:
		if strings.HasPrefix(thrown.Message, unmarshalFailure) {
			status = http.StatusBadRequest
		}
	}
	return Reply{Status: status, Root: "RemoteException", Body: Fields(
		"exception", thrown.Class.Short(), "message", thrown.Message, "javaClassName", thrown.Class)}
}

// NotFound is a 404.
func NotFound(format string, args ...any) error {
	return notFound.Errorf("java.lang.Exception: "+format, args...)
}

// BadRequest is a 400.
func BadRequest(format string, args ...any) error {
	return badRequest.Errorf("java.lang.Exception: "+format, args...)
}

// NotFoundBecause is a 404 with another exception as its cause.
func NotFoundBecause(cause error) error { return notFound.Errorf("%s", exception.From(cause).Java()) }

// BadRequestBecause is a 400 with another exception as its cause.
func BadRequestBecause(cause error) error {
	return badRequest.Errorf("%s", exception.From(cause).Java())
}

// ForbiddenBecause is a 403 with another exception as its cause.
func ForbiddenBecause(cause error) error { return forbidden.Errorf("%s", exception.From(cause).Java()) }

// User is who a request says it comes from, or else the static user (hadoop.http.staticuser.user).
func User(r *http.Request, static string) string {
	return cmp.Or(r.URL.Query().Get("user.name"), static)
}
