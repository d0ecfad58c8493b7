package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/mrlaunch"
)

const (
	queueKey        = "mapreduce.job.queuename"
	resourceManager = "the ResourceManager"
)

func (v *visit) yarnClient() (*yarn.Client, error) {
	return yarn.NewClient(v.Conf, yarn.WithUser(v.asked), yarn.WithDialer(v.dial))
}

func (v *visit) checkYARN(ctx context.Context) Findings {
	if !v.namesRM() {
		return nil
	}
	findings, err := v.askYARN(ctx)
	if err != nil {
		return append(findings, v.unusable(resourceManager, rmKey, err))
	}
	return findings
}

func (v *visit) askYARN(ctx context.Context) (Findings, error) {
	rm, err := v.yarnClient()
	if err != nil {
		return nil, err
	}
	defer rm.Close()
	nodes, err := rm.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	findings := v.checkNodes(ctx, nodes)
	_, maximum, err := rm.NewApplication(ctx)
	if err != nil {
		return findings, err
	}
	findings = append(findings, v.checkSizes(maximum)...)
	// The REST API tells of only some schedulers' queues, and of nobody's rights.
	root, err := rm.Queue(ctx, "root")
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return findings, err
	}
	rights, err := rm.QueueACLs(ctx)
	rightsUnknown := errors.Is(err, errors.ErrUnsupported)
	if err != nil && !rightsUnknown {
		return findings, err
	}
	findings = append(findings, v.checkQueue(root, rights, rightsUnknown)...)
	waiting, err := rm.Applications(ctx, yarn.ApplicationFilter{States: []yarn.State{yarn.StateAccepted}, Limit: 100})
	return append(findings, v.checkWaiting(waiting)...), err
}

func (v *visit) checkNodes(ctx context.Context, nodes []yarn.NodeReport) Findings {
	none := noNodes()
	for _, node := range nodes {
		if node.State == yarn.NodeRunning {
			return v.nodeSettings(v.askNode(ctx, node))
		}
		none = none.shownBy(Evidence{Source: node.ID, Text: strings.TrimSpace(string(node.State) + " " + node.Health)})
	}
	return Findings{none.shownBy(Evidence{Source: resourceManager, Text: "no node is RUNNING"})}
}

// askNode reads keys from a NodeManager's /conf page, which many clusters close to clients.
func (v *visit) askNode(ctx context.Context, node yarn.NodeReport) map[string]Evidence {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	answers := map[string]Evidence{}
	for _, key := range []string{auxServicesKey, whitelistKey} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+node.HTTPAddress+"/conf?name="+key, nil)
		if err != nil || !v.onYARN() {
			break
		}
		request.Header.Set("Accept", "application/json")
		response, err := v.web().Do(request)
		if err != nil {
			break
		}
		body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
		response.Body.Close()
		var answer struct{ Property struct{ Key, Value string } }
		_ = json.Unmarshal(body, &answer) // an error page leaves it empty
		if answer.Property.Key == key || strings.Contains(string(body), "Property "+key+" not found") {
			answers[key] = Evidence{Source: "the NodeManager " + node.ID, Key: key, Text: answer.Property.Value}
		}
	}
	return answers
}

func (v *visit) checkSizes(maximum yarn.Resource) (findings Findings) {
	check := func(key string, asked, limit int64) {
		if asked > limit && limit > 0 {
			findings = append(findings, aboveLimit(key, int(asked), int(limit)).shownBy(v.evidence(key)...).shownBy(Evidence{Source: resourceManager, Text: "the maximum is " + maximum.String()}))
		}
	}
	const masterCoresKey = "yarn.app.mapreduce.am.resource.cpu-vcores"
	check(masterMemoryKey, v.Reader().Int64(masterMemoryKey, 0), maximum.MemoryMB)
	check(masterCoresKey, v.Reader().Int64(masterCoresKey, 0), int64(maximum.VCores))
	for _, task := range []mrlaunch.Task{mrlaunch.Map, mrlaunch.Reduce} {
		check(task.Key("memory.mb"), task.MemoryMB(v), maximum.MemoryMB)
		check(task.Key("cpu.vcores"), task.Cores(v), int64(maximum.VCores))
	}
	return findings
}

// queue is a queue with what stands against it, if anything.
type queue struct{ name, path, fault string }

func listQueues(info yarn.QueueInfo, rights []yarn.QueueACL, inherited bool) []queue {
	q := queue{name: info.Name, path: cmp.Or(info.Path, info.Name)}
	open := inherited || slices.ContainsFunc(rights, func(acl yarn.QueueACL) bool {
		return (acl.Queue == q.path || acl.Queue == q.name) && len(acl.Rights) > 0
	})
	switch {
	case len(info.Children) > 0:
		q.fault = "is a parent, and takes no applications"
	case info.State != yarn.QueueRunning:
		q.fault = "is stopped"
	case !open:
		q.fault = "is closed to this user"
	}
	queues := []queue{q}
	for _, child := range info.Children {
		queues = append(queues, listQueues(child, rights, open)...)
	}
	return queues
}

func (v *visit) isOurQueue(path string) bool {
	return strings.HasSuffix("."+path, "."+v.text(queueKey))
}

func (v *visit) checkQueue(root *yarn.QueueInfo, rights []yarn.QueueACL, allOpen bool) Findings {
	if root == nil {
		return nil
	}
	fault := "does not exist"
	var usable []string
	for _, q := range listQueues(*root, rights, allOpen) {
		switch ours := v.isOurQueue(q.path); {
		case ours && q.fault == "":
			return nil
		case ours:
			fault = q.fault
		case q.fault == "":
			usable = append(usable, q.path)
		}
	}
	f := problem(QueueRejected, certain, fmt.Sprintf("The queue %s %s.", v.text(queueKey), fault), "No queue is open to "+v.user+": ask the cluster's administrator.").shownBy(v.evidence(queueKey)...)
	if len(usable) > 0 {
		f.Cure = "Choose one of " + strings.Join(usable, ", ") + " (in Flink, with yarn.application.queue)."
		f = f.set(queueKey, usable[0])
	}
	// Placement rules may choose or make a queue, and ACLs count only where they are turned on.
	placed := strings.Contains(root.Scheduler, "Fair") || v.IsSet("yarn.scheduler.capacity.queue-mappings")
	unenforced := strings.Contains(fault, "closed") && !v.Reader().Bool("yarn.acl.enable", false)
	return Findings{f.warningUnless(!placed && !unenforced)}
}

// checkWaiting reports what keeps applications in their queues. It would keep a new one in the same queue too.
func (v *visit) checkWaiting(waiting []yarn.ApplicationReport) (findings Findings) {
	for _, application := range waiting {
		for _, f := range Text(application.ID.String(), application.Diagnostics) {
			if f.ID == StuckAccepted && f.weight > vague {
				findings = append(findings, f.warningUnless(v.isOurQueue(application.Queue)))
			}
		}
	}
	return findings
}
