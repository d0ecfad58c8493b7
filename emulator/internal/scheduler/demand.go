package scheduler

import (
	"cmp"
	"slices"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

// The locations that are not a host's name.
const (
	Anywhere = "*"
	Rack     = "/default-rack"
)

// Ask says how many containers are wanted at a location. It replaces the last Ask with the same priority, request id
// and location. Only the count for Anywhere brings containers; the others say where they are preferred.
type Ask struct {
	Priority  int32
	RequestID int64
	Location  string
	Size      yarn.Resource
	Count     int
	Strict    bool // this location serves only to reach the narrower ones: relax_locality is false
	Label     string
}

// demand is the asks that share a priority and a request id.
type demand struct {
	priority  int32
	requestID int64
	asks      map[string]Ask
}

func (d *demand) size() yarn.Resource { return d.asks[Anywhere].Size }

func (d *demand) allows(host string) bool {
	anywhere, rack := d.asks[Anywhere], d.asks[Rack]
	return anywhere.Count > 0 && (!anywhere.Strict || rack.Count > 0 && (!rack.Strict || d.asks[host].Count > 0))
}

func (at *attempt) want(ask Ask) {
	i, found := slices.BinarySearchFunc(at.demands, ask, func(d *demand, ask Ask) int {
		return cmp.Or(cmp.Compare(d.priority, ask.Priority), cmp.Compare(d.requestID, ask.RequestID))
	})
	if !found {
		at.demands = slices.Insert(at.demands, i, &demand{ask.Priority, ask.RequestID, map[string]Ask{}})
	}
	at.demands[i].asks[ask.Location] = ask
}

// dropMet forgets the demands that bring no more containers.
func (at *attempt) dropMet() {
	at.demands = slices.DeleteFunc(at.demands, func(d *demand) bool { return d.asks[Anywhere].Count <= 0 })
}

func (d *demand) served(host string) {
	for _, location := range []string{Anywhere, Rack, host} {
		if ask := d.asks[location]; ask.Count > 0 {
			ask.Count--
			d.asks[location] = ask
		}
	}
}

// requested sums what the attempt still wants.
func (at *attempt) requested() (amount yarn.Resource, containers int) {
	for _, d := range at.demands {
		count := d.asks[Anywhere].Count
		amount, containers = plus(amount, times(d.size(), float64(count))), containers+count
	}
	return amount, containers
}

func (s *Scheduler) checkAsk(ask Ask, maximum yarn.Resource) error {
	if ask.Label != "" && !s.labelsEnabled {
		return invalidLabelRequest.Errorf("Invalid resource request, node label not enabled but request contains label expression")
	}
	for _, kind := range []struct {
		name          string
		asked, atMost int64
	}{{"memory-mb", ask.Size.MemoryMB, maximum.MemoryMB}, {"vcores", int64(ask.Size.VCores), int64(maximum.VCores)}} {
		const cannot = "Invalid resource request! Cannot allocate containers as requested resource is "
		if kind.asked < 0 {
			return invalidResourceRequest.Errorf(cannot+"less than 0! Requested resource type=[%s], Requested resource=%v", kind.name, ask.Size)
		}
		if kind.asked > kind.atMost {
			return invalidResourceRequest.Errorf(cannot+"greater than maximum allowed allocation. Requested resource type=[%s], "+
				"Requested resource=%v, maximum allowed allocation=%v, please note that maximum allowed allocation is calculated "+
				"by scheduler based on maximum resource of registered NodeManagers, which might be less than configured "+
				"maximum allocation=%v", kind.name, ask.Size, maximum, s.maximum)
		}
	}
	if ask.Label != "" {
		return invalidLabelRequest.Errorf("Invalid label resource request, cluster do not contain , label= %s (the emulator's nodes have no labels)", ask.Label)
	}
	return nil
}
