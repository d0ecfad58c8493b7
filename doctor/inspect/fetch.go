package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"strings"

	"github.com/bobbin/bobbin/hadoop/applogs"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/launch"
)

// MaxFile is the size past which a job's file or a launch script is not read.
const MaxFile = 16 << 20

// Fetch gathers what any cluster shows through Hadoop's own protocols: the application's attempts, its master's launch
// script from the logs, and a MapReduce job's staged files for as long as they are there.
func Fetch(ctx context.Context, site *conf.Conf, id yarn.ApplicationID) (Report, error) {
	rm, err := yarn.NewClient(site)
	if err != nil {
		return Report{}, err
	}
	defer rm.Close()
	app, err := rm.Report(ctx, id)
	if err != nil {
		return Report{}, err
	}
	attempts, err := rm.Attempts(ctx, id)
	if err != nil {
		return Report{}, err
	}
	r := Report{ID: id, Application: &app, Missing: []string{"the launch context, the class path and the calls: only an emulator records them"}}
	r.AddAttempts(attempts)
	if app.Type == "MAPREDUCE" {
		r.note("the staged files", r.fetchStaged(ctx, site))
	}
	for _, attempt := range attempts {
		if attempt.ID == app.Attempt && attempt.MasterContainer != (yarn.ContainerID{}) {
			r.note("the launch script", r.fetchScript(ctx, site, attempt.MasterContainer))
		}
	}
	r.Mask(site)
	return r, ctx.Err()
}

func (r *Report) note(what string, err error) {
	if err != nil {
		r.Missing = append(r.Missing, what+": "+err.Error())
	}
}

func (r *Report) fetchStaged(ctx context.Context, site *conf.Conf) error {
	staging, err := mapreduce.StagingDir(site, r.Application.User)
	if err != nil {
		return err
	}
	files, err := fs.New(site)
	if err != nil {
		return err
	}
	defer files.Close()
	dir := staging.Join("job" + strings.TrimPrefix(r.ID.String(), "application"))
	if r.Staged, err = files.List(ctx, dir); errors.Is(err, iofs.ErrNotExist) {
		return fmt.Errorf("%s has been cleaned", dir)
	}
	contents := map[string][]byte{}
	for _, file := range r.Staged {
		for _, name := range JobFiles() {
			if err == nil && file.Path.Name() == name && file.Length <= MaxFile {
				contents[name], err = files.ReadFile(ctx, file.Path)
			}
		}
	}
	if err == nil {
		r.AddJob(contents)
	}
	return err
}

func (r *Report) fetchScript(ctx context.Context, site *conf.Conf, master yarn.ContainerID) error {
	query := applogs.Query{
		Application: r.ID, Bytes: MaxFile,
		Want: func(log applogs.Log) bool { return log.Container == master && log.Name == launch.ScriptName },
	}
	err := applogs.Read(ctx, site, query, func(_ applogs.Log, content io.Reader) error {
		script, err := io.ReadAll(content)
		r.Launch = &Launch{Container: master, Script: string(script)}
		return err
	})
	if err == nil && r.Launch == nil {
		return errors.New("it is not among the master's logs")
	}
	return err
}
