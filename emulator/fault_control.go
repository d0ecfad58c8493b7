package emulator

import (
	"net/http"

	"github.com/gorilla/mux"
)

func (c *Cluster) faultRoutes(router *mux.Router) {
	router.Handle("/bobbin/faults", control(c.getFaults)).Methods(http.MethodGet)
	router.Handle("/bobbin/faults", control(c.postFault)).Methods(http.MethodPost)
	router.Handle("/bobbin/faults", control(c.deleteFaults)).Methods(http.MethodDelete)
}

type faultReport struct {
	Spec  string `json:"spec"`
	Fired int    `json:"fired"`
}

func (in *Injected) report() faultReport { return faultReport{in.fault.String(), in.Fired()} }

func (c *Cluster) getFaults(*http.Request) (any, error) {
	reports := []faultReport{}
	for _, in := range c.Faults() {
		reports = append(reports, in.report())
	}
	return map[string]any{"faults": reports}, nil
}

func (c *Cluster) postFault(r *http.Request) (any, error) {
	body, err := readBody[struct{ Spec string }](r)
	if err != nil {
		return nil, err
	}
	f, err := ParseFault(body.Spec)
	if err != nil {
		return nil, err
	}
	in, err := c.AddFault(f)
	if err != nil {
		return nil, err
	}
	return in.report(), nil
}

func (c *Cluster) deleteFaults(r *http.Request) (any, error) {
	c.ClearFaults()
	return c.getFaults(r)
}
