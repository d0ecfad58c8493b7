package mrmaster

import (
	"context"
	"fmt"

	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/localrunner"
)

func (m *Master) service() mrjob.Service { return mrjob.Service{Env: m.env, Find: m.find} }

// Protocols is the masters' RPC.
func (m *Master) Protocols() []ipc.Protocol {
	methods := m.service().Methods()
	methods["killJob"] = ipc.Handle(m.killJob)
	methods["killTaskAttempt"] = ipc.Handle(func(ctx context.Context, call *ipc.Call, request *mrpb.AttemptRequest) (*yarnpb.Empty, error) {
		return nil, m.endAttempt(ctx, call, mrjob.AttemptIDFrom(request.GetAttempt()), "Kill", true)
	})
	methods["failTaskAttempt"] = ipc.Handle(func(ctx context.Context, call *ipc.Call, request *mrpb.AttemptRequest) (*yarnpb.Empty, error) {
		return nil, m.endAttempt(ctx, call, mrjob.AttemptIDFrom(request.GetAttempt()), "Fail", false)
	})
	for _, name := range []string{"getDelegationToken", "renewDelegationToken", "cancelDelegationToken"} {
		methods[name] = mrjob.Refuse("MR AM not authorized to handle delegation tokens")
	}
	return []ipc.Protocol{{Name: "org.apache.hadoop.mapreduce.v2.api.MRClientProtocolPB", Methods: methods}}
}

// killed is the cause with which a client ends a job.
type killed string

func (k killed) Error() string { return string(k) }

func received(what string, id fmt.Stringer, call *ipc.Call) string {
	return fmt.Sprintf("%s %s received from %s (auth:SIMPLE) at %s", what, id, call.User, call.RemoteIP())
}

// killJob returns once the job has ended, which spares the stock client its one-second polls.
func (m *Master) killJob(ctx context.Context, call *ipc.Call, request *mrpb.JobRequest) (*yarnpb.Empty, error) {
	id := mrjob.JobIDFrom(request.GetJob())
	if _, err := m.service().Open(ctx, id, call.User, mrjob.Modify); err != nil {
		return nil, err
	}
	if r := m.runOf(id); r != nil {
		r.kill(killed(received("Kill job", id, call) + "\nJob received Kill while in RUNNING state."))
		select {
		case <-r.ended:
		case <-ctx.Done():
		}
	}
	return nil, nil
}

func (m *Master) endAttempt(ctx context.Context, call *ipc.Call, id mapreduce.TaskAttemptID, verb string, blameless bool) error {
	job, err := m.service().Open(ctx, id.Task.Job, call.User, mrjob.Modify)
	if err != nil {
		return err
	}
	cause := exception.IO.Errorf("%s", received(verb+" task attempt", id, call))
	if blameless {
		cause = fmt.Errorf("%w: %w", cause, localrunner.ErrKilled)
	}
	if r := m.runOf(id.Task.Job); r != nil && r.endAttempt(id, cause) {
		return nil
	}
	job.RLock()
	defer job.RUnlock()
	if job.Attempt(id) == nil {
		return exception.IO.Errorf("Unknown TaskAttempt %s", id)
	}
	return exception.UnsupportedOperation.Errorf("%s has ended, and bobbin's built-in master cannot take its output back", id)
}
