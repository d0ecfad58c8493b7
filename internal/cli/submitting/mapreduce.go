package submitting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/localrunner"
	"github.com/bobbin/bobbin/submitter"
)

const (
	interrupted = 130 // the status with which a shell reports Ctrl-C
	killTime    = 10 * time.Second
)

// Session submits one MapReduce job for a command.
type Session struct {
	flags  *Flags
	target *Target
	client *submitter.Client
	stdout io.Writer
	stderr *progressWriter
}

// Start opens the place where the job is to run.
func (f *Flags) Start(cmd *cobra.Command, settings *conf.Conf, detached bool) (*Session, error) {
	s := &Session{flags: f, stdout: cmd.OutOrStdout(), stderr: &progressWriter{w: cmd.ErrOrStderr()}}
	var err error
	if s.target, err = f.Open(cmd.Context(), settings, detached, s.stderr); err != nil {
		return nil, err
	}
	options := []submitter.Option{submitter.WithLog(s.stderr)}
	if command.IsTerminal(s.stderr.w) {
		options = append(options, submitter.WithProgress(s.stderr.show))
	}
	if f.mimicWindows() {
		options = append(options, submitter.MimicWindowsClient())
	}
	if s.client, err = submitter.New(s.target.Conf, options...); err != nil {
		return nil, errors.Join(err, s.target.Close())
	}
	return s, nil
}

// Close ends all that runs in this process.
func (s *Session) Close() error {
	s.stderr.clear()
	return errors.Join(s.client.Close(), s.target.Close())
}

// Submit starts the job. On a dry run it prints the plan, and the handle is nil.
func (s *Session) Submit(ctx context.Context, job *mapreduce.Job) (*submitter.Handle, error) {
	if err := s.check(job); err != nil {
		return nil, err
	}
	if s.flags.DryRun {
		plan, err := s.client.DryRun(ctx, job)
		if err != nil {
			return nil, err
		}
		return nil, s.printPlan(plan)
	}
	handle, err := s.client.Submit(ctx, job)
	if err != nil && ctx.Err() != nil {
		return nil, &command.Exit{Status: interrupted, Err: fmt.Errorf("the submission was interrupted: %w", err)}
	}
	return handle, err
}

// check refuses at once what the place cannot do. An embedded cluster has the engine, and no Java.
func (s *Session) check(job *mapreduce.Job) error {
	if s.target.On == Local && s.flags.mimicWindows() {
		return fmt.Errorf("--mimic-client changes the launch context, and a local job has none: %w", errors.ErrUnsupported)
	}
	if s.target.On != Embedded {
		return nil
	}
	settings, err := s.settingsOf(job)
	if err != nil {
		return err
	}
	return localrunner.Check(settings)
}

func (s *Session) settingsOf(job *mapreduce.Job) (*conf.Conf, error) {
	files, err := fs.New(s.target.Conf)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	return job.Conf(s.target.Conf, files)
}

// PrintSettings logs those of the job's settings that are not Hadoop's defaults, without secrets.
func (s *Session) PrintSettings(job *mapreduce.Job, prefix string) error {
	settings, err := s.settingsOf(job)
	if err != nil {
		return err
	}
	settings = settings.Masked()
	for _, key := range settings.SetKeys() {
		fmt.Fprintf(s.stderr, "%s%s=%s\n", prefix, key, settings.Get(key))
	}
	return nil
}

// Detach leaves a job to YARN. A local job would end with this process, so that one is waited for.
func (s *Session) Detach(ctx context.Context, handle *submitter.Handle) error {
	if s.target.On != YARN {
		return s.Wait(ctx, handle)
	}
	fmt.Fprintf(s.stderr, "Job %s is running in background.\n", handle.ID())
	if !s.flags.JSON {
		return nil
	}
	status, err := handle.Status(ctx)
	if err != nil {
		return err
	}
	return command.PrintJSON(s.stdout, mapreduce.Result{Status: status})
}

// Wait follows a job to its end. Ctrl-C kills a job of this process. One on YARN goes on, as it does with Hadoop's client.
func (s *Session) Wait(ctx context.Context, handle *submitter.Handle) error {
	result, err := handle.Wait(ctx)
	switch {
	case result.Status.State.Done():
		if s.flags.JSON {
			return errors.Join(err, command.PrintJSON(s.stdout, result))
		}
		return err
	case ctx.Err() == nil:
		return fmt.Errorf("Error monitoring job %s, which may still be running: %w", handle.ID(), err)
	case s.target.On == YARN:
		return &command.Exit{Status: interrupted, Err: fmt.Errorf("interrupted; the job goes on, and `bobbin job -kill %s` stops it", handle.ID())}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTime)
	defer cancel()
	return &command.Exit{Status: interrupted, Err: errors.Join(fmt.Errorf("interrupted; killed %s", handle.ID()), handle.Kill(ctx))}
}
