package jobcmd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/submitter"
)

const listLayout = "%23s\t%40.40s\t%10s\t%14v\t%12s\t%12s\t%10s\t%15s\t%15s\t%8s\t%8s\t%10s\t%10s\n"

// resourceManager refuses the local framework, for which Hadoop prints an empty list that hides a missing setting.
func (i *invocation) resourceManager() (*yarn.Client, error) {
	const key = "mapreduce.framework.name"
	if framework := strings.TrimSpace(i.site.Get(key)); framework != "yarn" {
		return nil, refusef("there is no cluster to ask, since %s is %s (%s) and not yarn", key, framework, i.site.Origin(key))
	}
	return yarn.NewClient(i.site)
}

func (i *invocation) list(args []string) error {
	if len(args) == 1 && args[0] != "all" {
		return refusef("Usage: job [-list [all]]")
	}
	rm, err := i.resourceManager()
	if err != nil {
		return err
	}
	defer rm.Close()
	reports, err := rm.Applications(i.ctx, yarn.ApplicationFilter{Types: []string{"MAPREDUCE"}})
	if err != nil {
		return err
	}
	reports = slices.DeleteFunc(reports, func(r yarn.ApplicationReport) bool { return len(args) == 0 && r.State.Ended() })
	slices.SortFunc(reports, func(a, b yarn.ApplicationReport) int { return a.ID.Compare(b.ID) })

	jobs := []mapreduce.Status{}
	var table strings.Builder
	fmt.Fprintf(&table, listLayout, "JobId", "JobName", "State", "StartTime", "UserName", "Queue", "Priority",
		"UsedContainers", "RsvdContainers", "UsedMem", "RsvdMem", "NeededMem", "AM info")
	for _, r := range reports {
		job := submitter.StatusOf(r)
		jobs = append(jobs, job)
		reserved := min(0, int64(r.Usage.Containers)) // the report does not count reserved containers
		fmt.Fprintf(&table, listLayout, job.ID, command.Printable(job.Name), job.State, r.Started.UnixMilli(), command.Printable(job.User), job.Queue,
			submitter.PriorityName(r.Priority), amount(int64(r.Usage.Containers), ""), amount(reserved, ""),
			amount(r.Usage.Used.MemoryMB, "M"), amount(r.Usage.Reserved.MemoryMB, "M"), amount(r.Usage.Needed.MemoryMB, "M"), job.TrackingURL)
	}
	return i.print(jobs, "Total jobs:%d\n%s", len(jobs), &table)
}

func amount(n int64, unit string) string {
	if n < 0 {
		return "N/A"
	}
	return strconv.FormatInt(n, 10) + unit
}

func (i *invocation) listTrackers([]string) error {
	rm, err := i.resourceManager()
	if err != nil {
		return err
	}
	defer rm.Close()
	nodes, err := rm.Nodes(i.ctx, yarn.NodeRunning)
	if err != nil {
		return err
	}
	trackers := []string{}
	for _, node := range nodes {
		trackers = append(trackers, "tracker_"+node.ID)
	}
	return i.printLines(trackers)
}
