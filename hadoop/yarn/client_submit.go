package yarn

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// maxSubmits bounds how often one application is sent to a ResourceManager that turns out not to have it.
const maxSubmits = 3

// ErrOutcomeUnknown marks a failure of [Client.Submit] after which the application may be running, or may yet start.
// Its staged files must stay.
var ErrOutcomeUnknown = errors.New("it is unknown whether the ResourceManager has the application")

// NewApplication gets an id to submit under, and the most that one container may ask for.
func (c *Client) NewApplication(ctx context.Context) (id ApplicationID, maximum Resource, err error) {
	var response yarnpb.NewApplicationResponse
	err = c.rpc.Call(ctx, "getNewApplication", &yarnpb.Empty{}, &response)
	return applicationIDFrom(response.Id), resourceFrom(response.Maximum), err
}

// Submit sends an application and waits until its queue has taken it. A lost reply is settled by asking again.
// After any error but [ErrOutcomeUnknown], the application is not running and never will.
func (c *Client) Submit(ctx context.Context, s Submission) (ApplicationReport, error) {
	request := &yarnpb.SubmitRequest{Submission: s.proto()}
	unknown := func(err error) (ApplicationReport, error) {
		return ApplicationReport{}, fmt.Errorf("%w %s: %w", ErrOutcomeUnknown, s.ID, err)
	}
	for sent := 1; ; sent++ {
		lost := c.rpc.Call(ctx, "submitApplication", request, &yarnpb.Empty{})
		if lost != nil && !errors.Is(lost, ipc.ErrOutcomeUnknown) && !isDuplicate(lost) {
			if _, refused := errors.AsType[*exception.Error](lost); refused || sent == 1 {
				return ApplicationReport{}, lost
			}
			return unknown(lost)
		}
		report, err := c.Await(ctx, s.ID, func(r ApplicationReport) bool {
			return r.State != StateNew && r.State != StateNewSaving && r.State != StateSubmitted
		})
		switch {
		case IsNotFound(err) && sent < maxSubmits: // the call never arrived, or a failover lost it
		case err != nil:
			return unknown(errors.Join(lost, err))
		case report.State.Ended() && report.Attempt.Number < 1:
			return report, exception.Yarn.Errorf("Failed to submit %s to YARN : %s", s.ID, report.Diagnostics)
		default:
			return report, nil
		}
	}
}

// isDuplicate tells the answer to a call that was sent again while the first was still being carried out. The
// application is there all the same (RMAppManager).
func isDuplicate(err error) bool { return strings.Contains(err.Error(), "Cannot add a duplicate!") }

// Await asks for an application's report until done accepts it or the application has ended.
func (c *Client) Await(ctx context.Context, id ApplicationID, done func(ApplicationReport) bool) (report ApplicationReport, err error) {
	err = c.poll(ctx, func() (bool, error) {
		report, err = c.Report(ctx, id)
		return err == nil && (done(report) || report.State.Ended()), err
	})
	return report, err
}

// Kill ends an application, and returns once it has ended. The reason, which may be empty, goes into its diagnostics.
func (c *Client) Kill(ctx context.Context, id ApplicationID, reason string) error {
	request := &yarnpb.KillRequest{Id: id.proto(), Diagnostics: unlessZero(reason)}
	return c.poll(ctx, func() (bool, error) {
		var response yarnpb.KillResponse
		err := c.rpc.Call(ctx, "forceKillApplication", request, &response)
		return response.GetCompleted(), err
	})
}

// Move puts an application into another queue.
func (c *Client) Move(ctx context.Context, id ApplicationID, queue string) error {
	return c.rpc.Call(ctx, "moveApplicationAcrossQueues", &yarnpb.MoveRequest{Id: id.proto(), Queue: &queue}, &yarnpb.Empty{})
}

// SetPriority asks for a priority, and returns the one that the application now has.
func (c *Client) SetPriority(ctx context.Context, id ApplicationID, priority int32) (int32, error) {
	var response yarnpb.PriorityResponse
	request := &yarnpb.PriorityRequest{Id: id.proto(), Priority: &yarnpb.Priority{Value: &priority}}
	err := c.rpc.Call(ctx, "updateApplicationPriority", request, &response)
	return response.Priority.GetValue(), err
}

// SetExpiry asks for an application to be killed at a time, and returns the time that its queue allows.
func (c *Client) SetExpiry(ctx context.Context, id ApplicationID, expiry time.Time) (time.Time, error) {
	var response yarnpb.TimeoutsResponse
	request := &yarnpb.TimeoutsRequest{Id: id.proto(), Timeouts: []*yarnpb.TimeoutUpdate{
		{Type: yarnpb.TimeoutType_TIMEOUT_LIFETIME.Enum(), Expiry: new(expiry.Format(ExpiryLayout))},
	}}
	if err := c.rpc.Call(ctx, "updateApplicationTimeouts", request, &response); err != nil || len(response.Timeouts) == 0 {
		return expiry, err
	}
	return time.Parse(ExpiryLayout, response.Timeouts[0].GetExpiry())
}

// FailAttempt fails an attempt, so that the application starts another if it may.
func (c *Client) FailAttempt(ctx context.Context, id AttemptID) error {
	return c.rpc.Call(ctx, "failApplicationAttempt", &yarnpb.AttemptRequest{Id: id.proto()}, &yarnpb.Empty{})
}

// Signal sends a container OUTPUT_THREAD_DUMP, GRACEFUL_SHUTDOWN or FORCEFUL_SHUTDOWN.
func (c *Client) Signal(ctx context.Context, id ContainerID, signal string) error {
	request := &yarnpb.SignalContainerRequest{Id: id.proto(), Signal: yarnpb.Value[yarnpb.Signal](signal)}
	if request.Signal == nil {
		return exception.IllegalArgument.Errorf("unknown signal %q", signal)
	}
	return c.rpc.Call(ctx, "signalToContainer", request, &yarnpb.Empty{})
}
