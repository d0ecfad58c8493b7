package nodemanager

import (
	"cmp"
	"context"
	"errors"
	"io"
	iofs "io/fs"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/logformat"
)

// logs lists the container's log files by name. Links are left out, for they may lead anywhere.
func (c *container) logs() []iofs.FileInfo {
	dir, _ := c.node.machine.osPath(c.relativeLogDir())
	entries, _ := os.ReadDir(dir)
	var logs []iofs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			logs = append(logs, info)
		}
	}
	return logs
}

func logNames(logs []iofs.FileInfo) (names []string) {
	for _, log := range logs {
		names = append(names, log.Name())
	}
	return names
}

func (c *container) openLog(name string) (*os.File, iofs.FileInfo, error) {
	logs := c.logs()
	i := slices.IndexFunc(logs, func(log iofs.FileInfo) bool { return log.Name() == name })
	if i < 0 {
		return nil, nil, iofs.ErrNotExist
	}
	dir, _ := c.node.machine.osPath(c.app.logDir)
	file, err := os.OpenInRoot(dir, c.ID.String()+"/"+name)
	return file, logs[i], err
}

// sortedContainers needs the node's lock, unless the application has ended.
func (a *application) sortedContainers() []*container {
	return slices.SortedFunc(maps.Values(a.containers), func(x, y *container) int {
		return cmp.Or(cmp.Compare(x.ID.Attempt.Number, y.ID.Attempt.Number), cmp.Compare(x.ID.Number, y.ID.Number))
	})
}

func (a *application) aggregateLogs() {
	err := a.uploadLogs(a.ctx)
	if a.ctx.Err() != nil {
		return
	}
	if err != nil {
		a.node.env.Log.Warn("logs not aggregated", "application", a.id, "error", err)
	}
	a.node.rm.LogsAggregated(a.id, a.node.index, err)
}

func (a *application) uploadLogs(ctx context.Context) error {
	e, site := a.node.env, a.node.env.Site()
	root, err := fs.ParsePath(logformat.Root(site.Get))
	if err != nil {
		return err
	}
	if err := a.node.makeLogRoot(ctx, root); err != nil {
		return err
	}
	files, err := e.Files(site, a.user)
	if err != nil {
		return err
	}
	defer files.Close()
	folders, _ := logformat.Folders(site.Get, a.user, a.id.String(), a.id.Number)
	dir := root
	for _, name := range folders {
		dir = dir.Join(name)
		if err := ensureFolder(ctx, files, dir, 0o770); err != nil {
			return err
		}
	}
	name := logformat.FileName(a.node.id())
	unfinished := dir.Join(name + logformat.UnfinishedSuffix)
	out, err := files.Create(ctx, unfinished, fs.CreateOptions{Overwrite: true, Permission: 0o640, IgnoreUmask: true})
	if err != nil {
		return err
	}
	if err := errors.Join(a.writeLogs(out), out.Close()); err != nil {
		return errors.Join(err, files.Delete(ctx, unfinished, false))
	}
	return files.Replace(ctx, unfinished, dir.Join(name))
}

// makeLogRoot acts as the NodeManager's own user. No other upload may find the folder before it is open to all.
func (n *NodeManager) makeLogRoot(ctx context.Context, root fs.Path) error {
	n.machine.logRootMu.Lock()
	defer n.machine.logRootMu.Unlock()
	files, err := n.env.Files(n.env.Site(), n.env.User)
	if err != nil {
		return err
	}
	defer files.Close()
	return ensureFolder(ctx, files, root, fs.Sticky|0o777)
}

func ensureFolder(ctx context.Context, files *fs.Client, dir fs.Path, permission fs.Permission) error {
	if exists, err := files.Exists(ctx, dir); exists || err != nil {
		return err
	}
	if err := files.Mkdirs(ctx, dir, permission&^fs.Sticky); err != nil {
		return err
	}
	return files.SetPermission(ctx, dir, permission)
}

func (a *application) writeLogs(out io.Writer) error {
	acls := map[string]string{}
	for access, acl := range a.acls {
		acls[string(access)] = acl
	}
	wanted, err := logMatcher(a.logFilter)
	if err != nil {
		return err
	}
	w, err := logformat.NewWriter(out, a.user, acls)
	for _, c := range a.sortedContainers() {
		logs := slices.DeleteFunc(c.logs(), func(log iofs.FileInfo) bool { return !wanted(log.Name()) })
		if err == nil && len(logs) > 0 {
			err = w.Container(c.ID.String(), func(add func(logformat.Log) error) error { return c.addLogs(logs, add) })
		}
	}
	return errors.Join(err, w.Close())
}

func (c *container) addLogs(logs []iofs.FileInfo, add func(logformat.Log) error) error {
	for _, log := range logs {
		file, info, err := c.openLog(log.Name())
		if err != nil {
			continue // as Hadoop does with a log that it may not read
		}
		if err := errors.Join(add(logformat.Log{Name: info.Name(), Size: info.Size(), Content: file}), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func logMatcher(filter *yarn.LogAggregation) (func(name string) bool, error) {
	if filter == nil {
		return func(string) bool { return true }, nil
	}
	include, includeErr := regexp.Compile(filter.Include)
	exclude, excludeErr := regexp.Compile(filter.Exclude)
	return func(name string) bool {
		return include.MatchString(name) && (filter.Exclude == "" || !exclude.MatchString(name))
	}, errors.Join(includeErr, excludeErr)
}
