// Package yarnrest is the ResourceManager's web side: its REST API under /ws/v1/cluster, and the tracking proxy.
package yarnrest

import (
	"net/http"
	"strings"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

const base = "/ws/v1/cluster"

type api struct {
	env *env.Env
	rm  *resourcemanager.ResourceManager
}

// call is a request with the name of its user.
type call struct {
	*http.Request
	user string
}

// Routes attaches the REST API and the proxy.
func Routes(router *mux.Router, e *env.Env, rm *resourcemanager.ResourceManager) {
	a := &api{e, rm}
	const app, attempt = "/apps/{app}", "/apps/{app}/appattempts/{attempt}"
	for _, route := range []struct {
		method, path string
		handle       func(call) (rest.Reply, error)
	}{
		{"GET", "", a.locked(a.info)},
		{"GET", "/info", a.locked(a.info)},
		{"GET", "/userinfo", a.userInfo},
		{"GET", "/metrics", a.locked(metrics)},
		{"GET", "/scheduler", a.locked(schedulerInfo)},
		{"GET", "/queues/{queue}/access", a.locked(queueAccess)},
		{"GET", "/nodes", a.locked(nodes)},
		{"GET", "/nodes/{node}", a.locked(node)},
		{"GET", "/nodes/{node}/get-labels", noLabels("nodeLabelsInfo")},
		{"GET", "/get-node-labels", noLabels("nodeLabelsInfo")},
		{"GET", "/get-node-to-labels", noLabels("nodeToLabelsInfo", "nodeToLabels", rest.Object{})},
		{"GET", "/label-mappings", noLabels("labelsToNodesInfo", "labelsToNodes", rest.Object{})},
		{"GET", "/appstatistics", a.locked(statistics)},
		{"GET", "/apps", a.locked(a.applications)},
		{"POST", "/apps", a.submit},
		{"POST", "/apps/new-application", a.locked(newApplication)},
		{"GET", app, a.locked(a.application)},
		{"GET", app + "/state", a.part(stateReply)},
		{"PUT", app + "/state", a.change(a.kill)},
		{"GET", app + "/queue", a.part(queueReply)},
		{"PUT", app + "/queue", a.change(a.move)},
		{"GET", app + "/priority", a.part(priorityReply)},
		{"PUT", app + "/priority", a.change(a.setPriority)},
		{"GET", app + "/timeouts", a.part(timeoutsReply)},
		{"GET", app + "/timeouts/{type:(?i:lifetime)}", a.part(timeoutReply)},
		{"PUT", app + "/timeout", a.change(a.setTimeout)},
		{"GET", app + "/appattempts", a.locked(a.attempts)},
		{"GET", attempt, a.locked(attemptByID)},
		{"GET", attempt + "/containers", a.locked(a.containers)},
		{"GET", attempt + "/containers/{container}", a.locked(a.container)},
		{"POST", "/containers/{container}/signal/{signal}", a.signal},
	} {
		handler := rest.Handler(func(r *http.Request) (rest.Reply, error) { return route.handle(call{r, a.user(r)}) })
		router.Handle(base+route.path+"{slash:/?}", handler).Methods(route.method)
	}
	rest.NeedsNoLogin(router, base)
	router.PathPrefix(base + "/").Handler(rest.Handler(refuse))
	router.PathPrefix("/proxy/{app}").HandlerFunc(a.proxy)
}

func refuse(r *http.Request) (rest.Reply, error) {
	return rest.Reply{}, rest.NotFound("the emulator does not serve %s %s", r.Method, r.URL.Path)
}

func (a *api) user(r *http.Request) string {
	return rest.User(r, a.env.Conf.Get("hadoop.http.staticuser.user"))
}

// locked is for a handler that needs the scheduler throughout.
func (a *api) locked(handle func(*scheduler.Scheduler, call) (rest.Reply, error)) func(call) (rest.Reply, error) {
	return func(c call) (rest.Reply, error) {
		return resourcemanager.Ask(a.rm, func(s *scheduler.Scheduler) (rest.Reply, error) { return handle(s, c) })
	}
}

func (c call) variable(name string) string { return mux.Vars(c.Request)[name] }
func (c call) query(name string) string    { return c.URL.Query().Get(name) }

// queryList gathers a parameter that may be repeated, or have commas.
func (c call) queryList(names ...string) []string {
	var items []string
	for _, name := range names {
		for item := range strings.SplitSeq(strings.Join(c.URL.Query()[name], ","), ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// ownURL is the request's, without its query.
func (c call) ownURL() string {
	return "http://" + c.Host + strings.TrimSuffix(c.URL.EscapedPath(), "/")
}

// report finds the application that the path names.
func (c call) report(s *scheduler.Scheduler) (yarn.ApplicationReport, error) {
	id, err := yarn.ParseApplicationID(c.variable("app"))
	if err != nil {
		return yarn.ApplicationReport{}, rest.BadRequestBecause(err)
	}
	report, err := s.Report(c.user, id)
	if err != nil {
		return report, rest.NotFound("app with id: %s not found", c.variable("app"))
	}
	return report, nil
}

func noEnumConstant(enum, word string) error {
	return exception.IllegalArgument.Errorf("No enum constant org.apache.hadoop.yarn.api.records.%s.%s", enum, word)
}

func resource(r yarn.Resource) rest.Object {
	information := func(name, units string, value int64) rest.Object {
		return rest.Fields("attributes", rest.Object{}, "maximumAllocation", int64(1<<63-1), "minimumAllocation", 0,
			"name", name, "resourceType", "COUNTABLE", "units", units, "value", value)
	}
	return rest.Fields("memory", r.MemoryMB, "vCores", r.VCores, "resourceInformations", rest.Fields("resourceInformation",
		[]rest.Object{information("memory-mb", "Mi", r.MemoryMB), information("vcores", "", int64(r.VCores))}))
}
