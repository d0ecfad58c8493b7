package nodemanager

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/shuffle"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

type object = map[string]any

// Routes are those of the node's web port.
func (n *NodeManager) Routes(router *mux.Router) {
	const base = "/ws/v1/node"
	for path, handler := range map[string]http.HandlerFunc{
		base:                                      n.serveInfo,
		base + "/info":                            n.serveInfo,
		base + "/apps":                            n.serveApplications,
		base + "/apps/{app}":                      n.serveApplication,
		base + "/containers":                      n.serveContainers,
		base + "/containers/{id}":                 n.withContainer(n.serveContainer),
		base + "/containers/{id}/logs":            n.withContainer(n.serveLogList),
		base + "/containers/{id}/logs/{name}":     n.withContainer(n.serveLog),
		base + "/containerlogs/{id}/{name}":       n.withContainer(n.serveLog),
		"/node/containerlogs/{id}/{user}{end:/?}": n.withContainer(n.serveLogPage),
		"/node/containerlogs/{id}/{user}/{name}":  n.withContainer(n.serveLogPage),
		"/node/containerlogs/{id}/{user}/{name}/": n.withContainer(n.serveLogPage),
	} {
		router.Handle(path, handler).Methods(http.MethodGet)
	}
}

// ShuffleRoutes are those of the node's shuffle port.
func (n *NodeManager) ShuffleRoutes(router *mux.Router) {
	router.Handle("/mapOutput", shuffle.Handler{Job: n.shuffleJob, Port: func() int { return n.address(env.Shuffle).Port }}).Methods(http.MethodGet)
}

func (n *NodeManager) shuffleJob(jobID string) (shuffle.Job, bool) {
	id, _ := yarn.ParseApplicationID(strings.Replace(jobID, "job", "application", 1))
	n.mu.Lock()
	defer n.mu.Unlock()
	app := n.applications[id]
	if app == nil || app.shuffleSecret == nil || app.ended {
		return shuffle.Job{}, false
	}
	dir, err := n.machine.osPath(app.localDir)
	return shuffle.Job{Secret: app.shuffleSecret, Dir: dir}, err == nil
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func writeError(w http.ResponseWriter, status int, format string, args ...any) {
	class := "BadRequestException"
	if status == http.StatusNotFound {
		class = "NotFoundException"
	}
	writeJSON(w, status, object{"RemoteException": object{
		"exception": class, "javaClassName": "org.apache.hadoop.yarn.webapp." + class, "message": "java.lang.Exception: " + fmt.Sprintf(format, args...),
	}})
}

// list is null when empty, as Jersey writes it.
func list(name string, items []object) any {
	if len(items) == 0 {
		return nil
	}
	return object{name: items}
}

func (n *NodeManager) serveInfo(w http.ResponseWriter, _ *http.Request) {
	s := n.settings
	writeJSON(w, http.StatusOK, object{"nodeInfo": object{
		"id": n.id(), "nodeHostName": n.address(env.NodeRPC).Host, "nodeHealthy": true, "healthReport": "",
		"totalPmemAllocatedContainersMB": s.capacity.MemoryMB, "totalVCoresAllocatedContainers": s.capacity.VCores,
		"totalVmemAllocatedContainersMB": int64(float64(s.capacity.MemoryMB) * s.memory.virtualRatio),
		"pmemCheckEnabled":               s.memory.physical, "vmemCheckEnabled": s.memory.virtual,
		"resourceTypes": "memory-mb (unit=Mi), vcores", "nodeManagerVersion": "3.4.2", "hadoopVersion": "3.4.2",
		"nmStartupTime": n.env.Started.UnixMilli(), "lastNodeUpdateTime": n.env.Clock.Now().UnixMilli(),
	}})
}

// snapshot describes the applications that have not ended, and their containers that have not.
func (n *NodeManager) snapshot() (applications, containers []object) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, id := range slices.SortedFunc(maps.Keys(n.applications), yarn.ApplicationID.Compare) {
		app := n.applications[id]
		if app.ended {
			continue
		}
		ids := []yarn.ContainerID{}
		for _, c := range app.sortedContainers() {
			if !c.ended {
				ids, containers = append(ids, c.ID), append(containers, c.info())
			}
		}
		applications = append(applications, object{"id": id.String(), "state": "RUNNING", "user": app.user, "containerids": ids})
	}
	return applications, containers
}

func (n *NodeManager) serveApplications(w http.ResponseWriter, r *http.Request) {
	applications, _ := n.snapshot()
	for _, field := range []string{"state", "user"} {
		if wanted := r.URL.Query().Get(field); wanted != "" {
			applications = slices.DeleteFunc(applications, func(app object) bool { return app[field] != wanted })
		}
	}
	writeJSON(w, http.StatusOK, object{"apps": list("app", applications)})
}

func (n *NodeManager) serveApplication(w http.ResponseWriter, r *http.Request) {
	id := mux.Vars(r)["app"]
	applications, _ := n.snapshot()
	if i := slices.IndexFunc(applications, func(app object) bool { return app["id"] == id }); i >= 0 {
		writeJSON(w, http.StatusOK, object{"app": applications[i]})
	} else {
		writeError(w, http.StatusNotFound, "app with id %s not found", id)
	}
}

func (n *NodeManager) serveContainers(w http.ResponseWriter, _ *http.Request) {
	_, containers := n.snapshot()
	writeJSON(w, http.StatusOK, object{"containers": list("container", containers)})
}

func (n *NodeManager) withContainer(serve func(http.ResponseWriter, *http.Request, *container)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, err := yarn.ParseContainerID(mux.Vars(r)["id"])
		n.mu.Lock()
		c := n.container(id)
		n.mu.Unlock()
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch {
		case err != nil:
			writeError(w, http.StatusBadRequest, "invalid container id, %s", mux.Vars(r)["id"])
		case c == nil:
			writeError(w, http.StatusNotFound, "container with id, %s, not found", id)
		default:
			serve(w, r, c)
		}
	}
}

func (n *NodeManager) serveContainer(w http.ResponseWriter, _ *http.Request, c *container) {
	n.mu.Lock()
	info := c.info()
	n.mu.Unlock()
	names := []string{}
	for _, log := range c.logs() {
		names = append(names, log.Name())
	}
	info["containerLogFiles"] = names
	writeJSON(w, http.StatusOK, object{"container": info})
}

// info needs the node's lock.
func (c *container) info() object {
	state := "LOCALIZING"
	if c.ended {
		state = "DONE"
	} else if c.launched {
		state = "RUNNING"
	}
	return object{
		"id": c.ID, "state": state, "exitCode": c.exitStatus, "diagnostics": c.diagnostics.String(), "user": c.User,
		"totalMemoryNeededMB": c.Resource.MemoryMB, "totalVCoresNeeded": c.Resource.VCores, "executionType": "GUARANTEED",
		"nodeId": c.node.id(), "containerLogsLink": "http://" + c.node.address(env.NodeWeb).String() + c.logPagePath(),
	}
}

func (c *container) logPagePath() string {
	return "/node/containerlogs/" + c.ID.String() + "/" + url.PathEscape(c.User)
}
