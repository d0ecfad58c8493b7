package submitter

import (
	"context"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Plan is what submitting a job would do.
type Plan struct {
	// Conf is what job.xml would hold.
	Conf   *conf.Conf
	Splits []mapreduce.Split
	// Staged has the path, mode, length and replication of each staged file. A local job stages nothing.
	Staged []fs.Status
	// Submission is nil for a local job. Its id, and the times of files that are not staged yet, are zero.
	Submission *yarn.Submission
}

// DryRun goes through a submission and changes nothing. It reads the file systems, makes the checks that Submit makes
// there, and does not call the ResourceManager.
func (c *Client) DryRun(ctx context.Context, job *mapreduce.Job) (Plan, error) {
	s, err := c.prepare(ctx, job, true)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Conf: s.job, Splits: s.splits}
	if s.folder != nil {
		plan.Staged, plan.Submission = s.folder.Staged(), &s.context
	}
	return plan, nil
}
