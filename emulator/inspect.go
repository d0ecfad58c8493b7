package emulator

import (
	"net/http"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/recorder"
	"github.com/bobbin/bobbin/emulator/internal/webpage"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Inspect tells what was submitted under an id, by any client, also after the application has cleaned its staging folder.
func (c *Cluster) Inspect(id yarn.ApplicationID) (inspect.Report, error) {
	return c.recorder.Report(id)
}

// startRecorder comes before the faults, so that the calls which they spoil are recorded as the client saw them.
func (c *Cluster) startRecorder() error {
	c.recorder = recorder.New(c.env, c.hdfs, c.resourceManager)
	c.ports.Intercept(c.recorder.Intercept)
	c.ports.Wrap(c.recorder.Wrap)
	c.onReset(c.recorder.Reset)
	c.ports.Web(env.Endpoint{Service: env.ResourceManagerWeb}, func(router *mux.Router) {
		router.Handle("/bobbin/submissions/{id}", control(c.getInspection)).Methods(http.MethodGet)
		webpage.Site{Env: c.env, HDFS: c.hdfs, ResourceManager: c.resourceManager, Recorder: c.recorder, History: c.history}.Routes(router)
	})
	return nil
}

func (c *Cluster) getInspection(r *http.Request) (any, error) {
	id, err := yarn.ParseApplicationID(mux.Vars(r)["id"])
	if err != nil {
		return nil, err
	}
	return c.Inspect(id)
}
