package yarncmd

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

func nodeCommand() *cobra.Command {
	return withVerbs(&cobra.Command{
		Use:     "node -list [-all | -states STATE,…] [-showDetails] | -status HOST:PORT",
		Short:   "List or describe nodes",
		Example: "  bobbin yarn node -list -all",
	},
		verb{option{"status", 1, 1}, nil, nodeStatus},
		verb{option{"list", 0, 0}, []option{{"all", 0, 0}, {"states", 1, many}, {"showDetails", 0, 0}}, listNodes},
	)
}

func clusterCommand() *cobra.Command {
	return withVerbs(&cobra.Command{
		Use:     "cluster --list-node-labels",
		Short:   "List the cluster's node labels",
		Example: "  bobbin yarn cluster --list-node-labels",
	},
		verb{option{"list-node-labels", 0, 0}, nil, listLabels},
		verb{option{"lnl", 0, 0}, nil, listLabels},
		verb{option{"list-node-attributes", 0, 0}, nil, refuseAttributes},
		verb{option{"lna", 0, 0}, nil, refuseAttributes},
	)
}

func refuseAttributes(*session) error { return misuse("bobbin cannot list node attributes") }

func listNodes(s *session) error {
	wanted, invalid := states(s, "states", yarn.NodeStates())
	switch {
	case s.given["all"] != nil:
		wanted = nil
	case invalid != nil:
		return s.fail("The node state %v is invalid.\nThe valid node state can be one of the following: %s.", invalid, joined(yarn.NodeStates(), ","))
	case s.given["states"] == nil:
		wanted = []yarn.NodeState{yarn.NodeRunning}
	}
	reports, err := s.rm.Nodes(s.ctx, wanted...)
	if err != nil {
		return err
	}
	const layout = "%16v\t%15v\t%17v\t%28v"
	s.say("Total Nodes:%d", len(reports))
	s.row(layout, "Node-Id", "Node-State", "Node-Http-Address", "Number-of-Running-Containers")
	for _, r := range reports {
		s.row(layout, r.ID, r.State, r.HTTPAddress, r.Containers)
		if s.given["showDetails"] != nil {
			s.say("Detailed Node Information :")
			s.fields("Configured Resources", r.Capability, "Allocated Resources", r.Used)
			s.loads(r)
			s.fields("Node-Labels", labels(r))
		}
	}
	return s.result(listOf(reports))
}

func nodeStatus(s *session) error {
	id := s.values[0]
	if _, _, err := net.SplitHostPort(id); err != nil {
		return fmt.Errorf("Invalid NodeId [%s]. Expected host:port", id)
	}
	reports, err := s.rm.Nodes(s.ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(reports, func(r yarn.NodeReport) bool { return r.ID == id })
	if at < 0 { // and no failure, in Hadoop
		s.say("Could not find the node report for node id : %s", id)
		return s.result(nil)
	}
	r := reports[at]
	updated := fmt.Sprintf("%s:%02d%s", r.HealthReported.Format("Mon 02/Jan/06 03:04:05"), r.HealthReported.UnixMilli()%1000, r.HealthReported.Format("MST"))
	s.say("Node Report : ")
	s.fields("Node-Id", r.ID, "Rack", r.Rack, "Node-State", r.State, "Node-Http-Address", r.HTTPAddress,
		"Last-Health-Update", updated, "Health-Report", r.Health, "Containers", r.Containers,
		"Memory-Used", fmt.Sprint(r.Used.MemoryMB, "MB"), "Memory-Capacity", fmt.Sprint(r.Capability.MemoryMB, "MB"),
		"CPU-Used", fmt.Sprint(r.Used.VCores, " vcores"), "CPU-Capacity", fmt.Sprint(r.Capability.VCores, " vcores"),
		"Node-Labels", labels(r), "Node Attributes", "")
	s.loads(r)
	s.say("")
	return s.result(r)
}

func labels(r yarn.NodeReport) string {
	return strings.Join(slices.Sorted(slices.Values(r.Labels)), ",")
}

func (s *session) loads(r yarn.NodeReport) {
	load := func(u *yarn.Utilization) string {
		if u == nil {
			return ""
		}
		cores := strconv.FormatFloat(float64(u.VCores), 'f', -1, 32)
		if !strings.Contains(cores, ".") {
			cores += ".0"
		}
		return fmt.Sprintf("PMem:%d MB, VMem:%d MB, VCores:%s", u.PhysicalMB, u.VirtualMB, cores)
	}
	s.fields("Resource Utilization by Node", load(r.NodeLoad), "Resource Utilization by Containers", load(r.ContainersLoad))
}

func listLabels(s *session) error {
	found, err := s.rm.NodeLabels(s.ctx)
	if err != nil {
		return err
	}
	var texts []string
	for _, label := range found {
		texts = append(texts, fmt.Sprintf("<%s:exclusivity=%t>", label.Name, label.Exclusive))
	}
	s.say("Node Labels: %s", strings.Join(texts, ","))
	return s.result(listOf(found))
}
