package recorder

import (
	"context"
	"errors"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

const (
	ringSize  = 4096
	maxSteps  = 500  // for one application
	maxDetail = 1024 // of a path or an error
)

// anyMark finds what an application's id and its job's have in common.
var anyMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_\d{13}_\d{4,}`) })

func markOf(id yarn.ApplicationID) string { return strings.TrimPrefix(id.String(), "application") }

// call is a step that may turn out to be part of a submission.
type call struct {
	inspect.Step
	connection  net.Addr           // nil for HTTP
	application yarn.ApplicationID // zero for a call to HDFS
}

// ring holds the latest calls that belong to no record.
type ring struct {
	calls []call
	next  int
}

func (r *ring) add(c call) {
	if len(r.calls) < ringSize {
		r.calls = append(r.calls, c)
		return
	}
	r.calls[r.next], r.next = c, (r.next+1)%ringSize
}

func (r *ring) at(i int) *call { return &r.calls[(r.next+i)%len(r.calls)] }

// leadingTo picks the calls that name the application, and those that name no other and share a connection with one,
// back to where that connection last named another application.
func (r *ring) leadingTo(id yarn.ApplicationID) []inspect.Step {
	mark := markOf(id)
	names := func(c *call) bool { return c.application == id || strings.Contains(c.Detail, mark) }
	first := map[net.Addr]int{}
	for i := len(r.calls) - 1; i >= 0; i-- {
		if c := r.at(i); names(c) {
			first[c.connection] = i
		}
	}
	delete(first, nil)
	var picked []inspect.Step
	for i := len(r.calls) - 1; i >= 0 && len(picked) < maxSteps/2; i-- {
		c := r.at(i)
		start, shared := first[c.connection]
		switch {
		case names(c):
			picked = append(picked, c.Step)
		case !shared:
		case c.application == yarn.ApplicationID{} && !anyMark().MatchString(c.Detail):
			picked = append(picked, c.Step)
		case i < start:
			delete(first, c.connection)
		}
	}
	var steps []inspect.Step
	for _, step := range slices.Backward(picked) {
		steps = addStep(steps, step)
	}
	return steps
}

// addStep counts a call that repeats the last one, or a poll that repeats any, as one step.
func addStep(steps []inspect.Step, step inspect.Step) []inspect.Step {
	isPoll := step.Service != "NameNode" && (step.Name == "allocate" || step.Name == "GET" || strings.HasPrefix(step.Name, "get"))
	for i, earlier := range slices.Backward(steps) {
		if earlier.Name == step.Name && earlier.Detail == step.Detail && earlier.Error == step.Error {
			steps[i].Count++
			return steps
		}
		if !isPoll {
			break
		}
	}
	if len(steps) == maxSteps {
		return steps
	}
	step.Count = 1
	return append(steps, step)
}

func (r *Recorder) note(c call) {
	c.Detail, c.Error = shorten(c.Detail), shorten(c.Error)
	r.mu.Lock()
	defer r.mu.Unlock()
	if rec := r.records[c.application]; rec != nil {
		rec.steps = addStep(rec.steps, c.Step)
	} else {
		r.recent.add(c)
	}
}

func shorten(text string) string {
	if len(text) <= maxDetail {
		return text
	}
	return strings.ToValidUTF8(text[:maxDetail], "") + "…"
}

// Intercept records the calls to HDFS and YARN, with the errors that faults give them.
func (r *Recorder) Intercept(ctx context.Context, rpc *ipc.Call, next ipc.Handler) (proto.Message, error) {
	c := call{Step: inspect.Step{Time: r.env.Clock.Now(), Name: rpc.Method}, connection: rpc.Remote}
	response, err := next(ctx, rpc)
	switch strings.TrimPrefix(rpc.Protocol, "org.apache.hadoop.") {
	case "hdfs.protocol.ClientProtocol":
		c.Service, c.Detail = "NameNode", pathOf(rpc.Request)
	case "yarn.api.ApplicationClientProtocolPB":
		c.Service, c.application = "ResourceManager", applicationOf(rpc.Request, response)
	case "yarn.api.ApplicationMasterProtocolPB":
		c.Service, c.application = "scheduler", masterOf(rpc)
	case "yarn.api.ContainerManagementProtocolPB":
		c.Service, c.application = "NodeManager", masterOf(rpc)
	default:
		return response, err
	}
	if thrown, ok := errors.AsType[*exception.Error](err); ok {
		c.Error = thrown.Class.Short() + ": " + thrown.Message
	} else if err != nil {
		c.Error = err.Error()
	}
	r.note(c)
	return response, err
}

func pathOf(request proto.Message) string {
	switch request := request.(type) {
	case interface{ GetPath() string }:
		return request.GetPath()
	case interface{ GetSource() string }:
		return request.GetSource()
	}
	return ""
}

func applicationOf(messages ...proto.Message) yarn.ApplicationID {
	for _, message := range messages {
		switch message := message.(type) {
		case *yarnpb.SubmitRequest:
			return yarnwire.ReadApplicationID(message.GetSubmission().GetId())
		case interface{ GetId() *yarnpb.ApplicationID }:
			return yarnwire.ReadApplicationID(message.GetId())
		}
	}
	return yarn.ApplicationID{}
}

// masterOf relies on a master's tokens, whose user is the attempt.
func masterOf(rpc *ipc.Call) yarn.ApplicationID {
	attempt, _ := yarn.ParseAttemptID(rpc.User)
	return attempt.Application
}

// Wrap records the calls to WebHDFS and to the ResourceManager's REST API that name an application.
func (r *Recorder) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		c := call{Step: inspect.Step{Time: r.env.Clock.Now(), Error: ipc.ErrDropReply.Error()}}
		if path, ok := strings.CutPrefix(request.URL.Path, "/webhdfs/v1"); ok {
			c.Service, c.Name, c.Detail = "WebHDFS", request.URL.Query().Get("op"), path
		} else if strings.HasPrefix(path, "/ws/v1/cluster/apps") {
			c.Service, c.Name, c.Detail = "ResourceManager", request.Method, path
		} else {
			next.ServeHTTP(w, request)
			return
		}
		watched := &statusWriter{ResponseWriter: w}
		defer func() { // also when a fault drops the reply, which it does by panicking
			if c.Service == "ResourceManager" {
				c.application, _ = yarn.ParseApplicationID("application" + anyMark().FindString(c.Detail+w.Header().Get("Location")))
			}
			r.note(c)
		}()
		next.ServeHTTP(watched, request)
		if c.Error = ""; watched.status >= http.StatusBadRequest {
			c.Error = http.StatusText(watched.status)
		}
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
