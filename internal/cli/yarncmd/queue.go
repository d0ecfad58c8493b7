package yarncmd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

func queueCommand() *cobra.Command {
	return withVerbs(&cobra.Command{
		Use:     "queue -status QUEUE | -list all|PARENT",
		Short:   "List or describe queues",
		Example: "  bobbin yarn queue -list all",
	},
		verb{option{"status", 1, 1}, nil, queueStatus},
		verb{option{"list", 1, 1}, nil, listQueues},
	)
}

func queueStatus(s *session) error {
	q, err := s.rm.Queue(s.ctx, s.values[0])
	if err != nil {
		return err
	}
	if q == nil {
		return s.fail("Cannot get queue from RM by queueName = %s, please check.", s.values[0])
	}
	enabled := map[bool]string{false: "enabled", true: "disabled"}
	s.say("Queue Information : ")
	if q.Scheduler != "" {
		s.say("Scheduler Name : %s", q.Scheduler)
	}
	s.say("Queue Name : %s\nQueue Path : %s", q.Name, q.Path)
	s.fields("State", q.State, "Capacity", share(q.Capacity), "Current Capacity", share(q.CurrentCapacity), "Maximum Capacity", share(q.MaximumCapacity),
		"Weight", decimal(q.Weight), "Maximum Parallel Apps", q.MaxParallelApps,
		"Default Node Label expression", cmp.Or(q.DefaultNodeLabel, "<DEFAULT_PARTITION>"), "Accessible Node Labels", strings.Join(q.NodeLabels, ","),
		"Preemption", enabled[q.PreemptionDisabled], "Intra-queue Preemption", enabled[q.IntraQueuePreemptionDisabled])
	return s.result(q)
}

// decimal is Java's pattern "#.00", which has no zero before the point.
func decimal(n float32) string { return strings.TrimPrefix(fmt.Sprintf("%.2f", n), "0") }

func share(fraction float32) string { return decimal(100*fraction) + "%" }

func listQueues(s *session) error {
	name, all := s.values[0], strings.EqualFold(s.values[0], "all")
	if all {
		name = "root"
	}
	parent, err := s.rm.Queue(s.ctx, name)
	if err != nil {
		return err
	}
	if parent == nil {
		return fmt.Errorf("Cannot get any queues under %s from RM,please check.", name)
	}
	queues := below(*parent, all)
	rows := [][]string{{"Queue Name", "Queue Path", "State", "Capacity", "Current Capacity", "Maximum Capacity", "Weight", "Maximum Parallel Apps"}}
	for _, q := range queues {
		rows = append(rows, []string{q.Name, q.Path, string(q.State), share(q.Capacity), share(q.CurrentCapacity), share(q.MaximumCapacity),
			decimal(q.Weight), fmt.Sprint(q.MaxParallelApps)})
	}
	s.boxedTable(fmt.Sprintf("%d queues were found", len(queues)), rows)
	return s.result(listOf(queues))
}

func below(parent yarn.QueueInfo, recursive bool) (queues []yarn.QueueInfo) {
	for _, child := range parent.Children {
		alone := child
		alone.Children = nil
		queues = append(queues, alone)
		if recursive {
			queues = append(queues, below(child, true)...)
		}
	}
	return queues
}

// boxedTable has centred cells, and the first row as its header.
func (s *session) boxedTable(title string, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell)+2)
		}
	}
	centred := func(text string, width int) string {
		return fmt.Sprintf("%-*s|", width, strings.Repeat(" ", (width-len(text))/2)+text)
	}
	rule := "+"
	for _, width := range widths {
		rule += strings.Repeat("-", width) + "+"
	}
	s.say("+%s+\n|%s\n%s", strings.Repeat("-", len(rule)-2), centred(title, len(rule)-2), rule)
	for n, row := range rows {
		line := "|"
		for i, cell := range row {
			line += centred(cell, widths[i])
		}
		s.say("%s", line)
		if n == 0 || n == len(rows)-1 {
			s.say("%s", rule)
		}
	}
}
