package emulator

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/webhdfs"
	"github.com/bobbin/bobbin/internal/ipc"
)

// role says whether a call came to a member of the service's pair, and whether that is on standby.
func (c *Cluster) role(ctx context.Context, service env.Service) (came, standby bool) {
	for member := range 2 {
		if c.ports.CameTo(ctx, env.Endpoint{Service: service, Node: member}) {
			return true, !c.pairs.state.Load().isActive(member)
		}
	}
	return false, false
}

func standbyError(reads bool) error {
	category := "WRITE"
	if reads {
		category = "READ"
	}
	return ipc.Standby.Errorf("Operation category %s is not supported in state standby. Visit https://s.apache.org/sbnn-error", category)
}

func (c *Cluster) standbyRPC(ctx context.Context, call *ipc.Call, next ipc.Handler) (proto.Message, error) {
	if _, standby := c.role(ctx, env.NameNodeRPC); standby {
		isRead := func(prefix string) bool { return strings.HasPrefix(call.Method, prefix) }
		return nil, standbyError(slices.ContainsFunc([]string{"get", "list", "is", "check", "msync"}, isRead))
	}
	for _, service := range []env.Service{env.ResourceManagerRPC, env.SchedulerRPC} {
		if _, standby := c.role(ctx, service); standby { // the call was on its way during the failover
			return nil, ipc.ErrDropReply
		}
	}
	return next(ctx, call)
}

func (c *Cluster) standbyHTTP(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		toNameNode, nameNodeStandby := c.role(r.Context(), env.NameNodeWeb)
		toResourceManager, resourceManagerStandby := c.role(r.Context(), env.ResourceManagerWeb)
		standby := nameNodeStandby || resourceManagerStandby
		switch path := r.URL.Path; {
		case (toNameNode || toResourceManager) && path == "/isActive":
			answerIsActive(w, standby)
		case nameNodeStandby && webhdfs.Operation(r) != "":
			webhdfs.WriteError(w, standbyError(r.Method == http.MethodGet))
		case !resourceManagerStandby || strings.HasPrefix(path, "/bobbin/"):
			next.ServeHTTP(w, r)
		case path == "/ws/v1/cluster/info":
			next.ServeHTTP(w, rest.OnStandby(r))
		default:
			c.redirectToActive(w, r)
		}
	})
}

func answerIsActive(w http.ResponseWriter, standby bool) {
	if standby {
		http.Error(w, "I am not Active!", http.StatusMethodNotAllowed)
	} else {
		fmt.Fprint(w, "I am Active!")
	}
}

// redirectToActive is RMWebAppFilter.
func (c *Cluster) redirectToActive(w http.ResponseWriter, r *http.Request) {
	state := c.pairs.state.Load()
	if state.suspended {
		w.Header().Set("Refresh", "1;url="+r.URL.RequestURI())
		http.Error(w, "Can not find any active RM. Will retry in next 1 seconds.", http.StatusTemporaryRedirect)
		return
	}
	target := "http://" + c.env.NodeAddress(env.ResourceManagerWeb, state.chosen).String() + r.URL.RequestURI()
	w.Header().Set("Location", target)
	http.Error(w, "This is standby RM. The redirect url is: "+target, http.StatusTemporaryRedirect)
}
