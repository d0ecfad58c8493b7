package staging

import (
	"context"
	"errors"
	"fmt"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Submit sends the application whose files the folder holds. If that fails or is interrupted, the folder is removed,
// but never while the ResourceManager may have the application.
func (f *Folder) Submit(ctx context.Context, rm *yarn.Client, submission yarn.Submission) (yarn.ApplicationReport, error) {
	if err := ctx.Err(); err != nil {
		return yarn.ApplicationReport{}, f.Abandon(ctx, err)
	}
	settling, release := outliving(ctx)
	defer release()
	report, err := rm.Submit(settling, submission)
	if err == nil && ctx.Err() != nil {
		err = ctx.Err()
		if failure := rm.Kill(settling, submission.ID, "The submission was interrupted."); failure != nil {
			err = fmt.Errorf("%w, and %w %s, since killing it failed: %w", err, yarn.ErrOutcomeUnknown, submission.ID, failure)
		}
	}
	switch {
	case err == nil:
		return report, nil
	case errors.Is(err, yarn.ErrOutcomeUnknown):
		return report, fmt.Errorf("%w; its files stay in %s", err, f.Path)
	default:
		return report, f.Abandon(ctx, err)
	}
}
