package submitter

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/web"
)

const tailSize = 4096

// failedAttempt is a task attempt, under the names that the REST API gives its fields.
type failedAttempt struct {
	ID                                                       mapreduce.TaskAttemptID
	State, Diagnostics, NodeHTTPAddress, AssignedContainerID string
}

// blame says why the task that a job's diagnostics name has failed. Hadoop's say no more than its id. The engine's name
// the attempt and the cause too, and so need no addition.
func (y *yarnRun) blame(ctx context.Context, diagnostics string, failed []mapreduce.TaskAttemptID) string {
	_, rest, _ := strings.Cut(diagnostics, "Task failed ")
	name, _, _ := strings.Cut(rest, "\n")
	task, err := mapreduce.ParseTaskID(strings.TrimSpace(name))
	if err != nil || strings.Contains(diagnostics, strings.Replace(task.String(), "task", "attempt", 1)) {
		return ""
	}
	attempt, found := y.lastFailure(ctx, task, failed)
	if !found {
		return ""
	}
	cause := fmt.Sprintf("%s: %s", attempt.ID, withoutJavaStack(attempt.Diagnostics))
	if tail := y.standardError(ctx, attempt); !strings.Contains(cause, tail) {
		cause += "\nThe end of its standard error:\n" + tail
	}
	return cause
}

func (y *yarnRun) lastFailure(ctx context.Context, task mapreduce.TaskID, failed []mapreduce.TaskAttemptID) (failedAttempt, bool) {
	if rest, overREST := y.known().(*restServer); overREST {
		return rest.lastFailure(ctx, task)
	}
	for _, id := range slices.Backward(failed) {
		if id.Task != task {
			continue
		}
		var response mrpb.AttemptResponse
		if _, err := y.call(ctx, "getTaskAttemptReport", y.wireAttempt(id), &response); err != nil {
			break
		}
		report := response.GetReport()
		container := yarn.ContainerID{
			Attempt: yarn.AttemptID{Application: y.application, Number: report.GetContainer().GetAttempt().GetNumber()},
			Number:  report.GetContainer().GetNumber(),
		}
		node := net.JoinHostPort(report.GetNodeHost(), strconv.Itoa(int(report.GetNodeWebPort())))
		return failedAttempt{ID: id, Diagnostics: report.GetDiagnostics(), NodeHTTPAddress: node, AssignedContainerID: container.String()}, true
	}
	return failedAttempt{}, false
}

// standardError asks the attempt's node, where Hadoop leaves it. It gives nothing if the node cannot be reached, or no
// longer has the log.
func (y *yarnRun) standardError(ctx context.Context, attempt failedAttempt) string {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	node := y.web.Service("the node", web.ResourceManager().Scheme(y.settings)+"://"+attempt.NodeHTTPAddress)
	response, err := node.Do(ctx, web.Request{
		Path:  "/ws/v1/node/containers/" + url.PathEscape(attempt.AssignedContainerID) + "/logs/stderr",
		Query: url.Values{"size": {strconv.Itoa(-tailSize)}},
	})
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(io.LimitReader(response.Body, 2*tailSize))
	_, log, _ := strings.Cut(string(page), "LogContents:\n")
	log, _, _ = strings.Cut(log, "End of LogType:stderr")
	return withoutJavaStack(log)
}

func withoutJavaStack(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "\tat ") && !strings.HasPrefix(line, "\t... ") {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}
