package nodemanager

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/shuffle"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Routes are those of the node's web port.
func (n *NodeManager) Routes(router *mux.Router) {
	const base, page = "/ws/v1/node", "/node/containerlogs/{id}/{user}"
	get := func(path string, handler http.Handler) { router.Handle(path, handler).Methods(http.MethodGet) }
	rest.NeedsNoLogin(router, base)
	get(base, rest.Handler(n.getInfo))
	get(base+"/info", rest.Handler(n.getInfo))
	get(base+"/apps", rest.Handler(n.getApplications))
	get(base+"/apps/{app}", rest.Handler(n.getApplication))
	get(base+"/containers", rest.Handler(n.getContainers))
	get(base+"/containers/{id}", rest.Handler(n.getContainer))
	get(base+"/containers/{id}/logs", rest.Handler(n.getLogList))
	get(base+"/containers/{id}/logs/{name}", n.streaming(serveFramedLog))
	get(base+"/containerlogs/{id}/{name}", n.streaming(serveFramedLog))
	get(page+"{slash:/?}", n.streaming(serveLogIndex))
	get(page+"/{name}{slash:/?}", n.streaming(servePlainLog))
}

// ShuffleRoutes are those of the node's shuffle port.
func (n *NodeManager) ShuffleRoutes(router *mux.Router) {
	port := func() int { return n.address(env.Shuffle).Port }
	router.Handle("/mapOutput", shuffle.Handler{Job: n.shuffleJob, Port: port}).Methods(http.MethodGet)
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

func (n *NodeManager) getInfo(*http.Request) (rest.Reply, error) {
	s := n.settings
	return rest.Document("nodeInfo", rest.Fields(
		"healthReport", "", "totalVmemAllocatedContainersMB", int64(float64(s.capacity.MemoryMB)*s.memory.virtualRatio),
		"totalPmemAllocatedContainersMB", s.capacity.MemoryMB, "totalVCoresAllocatedContainers", s.capacity.VCores,
		"vmemCheckEnabled", s.memory.virtual, "pmemCheckEnabled", s.memory.physical,
		"lastNodeUpdateTime", n.env.Clock.Now().UnixMilli(), "resourceTypes", "memory-mb (unit=Mi), vcores", "nodeHealthy", true,
		"nodeManagerVersion", rest.HadoopVersion, "hadoopVersion", rest.HadoopVersion,
		"id", n.id(), "nodeHostName", n.address(env.NodeRPC).Host, "nmStartupTime", n.env.Started.UnixMilli(),
	)), nil
}

// liveApplications needs the lock.
func (n *NodeManager) liveApplications() []*application {
	all := slices.SortedFunc(maps.Values(n.applications), func(a, b *application) int { return a.id.Compare(b.id) })
	return slices.DeleteFunc(all, func(app *application) bool { return app.ended })
}

// liveContainers needs the node's lock.
func (a *application) liveContainers() []*container {
	return slices.DeleteFunc(a.sortedContainers(), func(c *container) bool { return c.ended })
}

func (n *NodeManager) getApplications(r *http.Request) (rest.Reply, error) {
	user, state := r.URL.Query().Get("user"), r.URL.Query().Get("state")
	n.mu.Lock()
	defer n.mu.Unlock()
	chosen := slices.DeleteFunc(n.liveApplications(), func(app *application) bool {
		return user != "" && user != app.user || state != "" && state != "RUNNING"
	})
	return rest.Document("apps", rest.Fields("app", rest.List(chosen, (*application).info))), nil
}

func (n *NodeManager) getApplication(r *http.Request) (rest.Reply, error) {
	id, err := yarn.ParseApplicationID(mux.Vars(r)["app"])
	if err != nil {
		return rest.Reply{}, rest.BadRequestBecause(err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if app := n.applications[id]; app != nil {
		return rest.Document("app", app.info()), nil
	}
	return rest.Reply{}, rest.NotFound("app with id %s not found", id)
}

// info needs the node's lock.
func (a *application) info() rest.Object {
	state, ids := "RUNNING", []string{}
	if a.ended {
		state = "FINISHED"
	}
	for _, c := range a.liveContainers() {
		ids = append(ids, c.ID.String())
	}
	return rest.Fields("id", a.id, "state", state, "user", a.user, "containerids", ids)
}

func (n *NodeManager) getContainers(*http.Request) (rest.Reply, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	var live []*container
	for _, app := range n.liveApplications() {
		live = append(live, app.liveContainers()...)
	}
	return rest.Document("containers", rest.Fields("container", rest.List(live, (*container).info))), nil
}

func (n *NodeManager) namedContainer(r *http.Request) (*container, error) {
	id, err := yarn.ParseContainerID(mux.Vars(r)["id"])
	if err != nil {
		return nil, rest.BadRequest("invalid container id, %s", mux.Vars(r)["id"])
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if c := n.container(id); c != nil {
		return c, nil
	}
	return nil, rest.NotFound("container with id, %s, not found", id)
}

func (n *NodeManager) getContainer(r *http.Request) (rest.Reply, error) {
	c, err := n.namedContainer(r)
	if err != nil {
		return rest.Reply{}, err
	}
	logs := logNames(c.logs())
	n.mu.Lock()
	defer n.mu.Unlock()
	return rest.Document("container", c.info().With("containerLogFiles", logs)), nil
}

// info needs the node's lock.
func (c *container) info() rest.Object {
	state := "LOCALIZING"
	if c.ended {
		state = "DONE"
	} else if c.launched {
		state = "RUNNING"
	}
	return rest.Fields(
		"id", c.ID, "state", state, "exitCode", c.exitStatus, "diagnostics", c.diagnostics.String(), "user", c.User,
		"totalMemoryNeededMB", c.Resource.MemoryMB, "totalVCoresNeeded", c.Resource.VCores, "executionType", "GUARANTEED",
		"containerLogsLink", "http://"+c.node.address(env.NodeWeb).String()+c.logPagePath(), "nodeId", c.node.id(),
	)
}

func (c *container) logPagePath() string {
	return "/node/containerlogs/" + c.ID.String() + "/" + url.PathEscape(c.User)
}
