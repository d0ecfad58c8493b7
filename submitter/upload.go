package submitter

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

// publicity is all that decides whether a file is public, so files that share it need one look at their folders.
type publicity struct {
	folder     fs.Path
	permission fs.Permission
	encrypted  bool
}

// upload copies the shipment into the staging folder and points it at the copies. What is on that file system already
// stays where it is.
func (s *submission) upload(ctx context.Context, m *shipment, replication int) error {
	targets, err := s.makeRoom(ctx, m)
	if err != nil {
		return err
	}
	uploads, uploading := errgroup.WithContext(ctx)
	verdicts := map[publicity]func() (bool, error){}
	for _, entry := range m.items {
		if targets[entry] == "" {
			like := publicity{entry.status.Path.Parent(), entry.status.Permission, entry.status.Encrypted}
			if verdicts[like] == nil {
				verdicts[like] = sync.OnceValues(func() (bool, error) { return staging.IsPublic(uploading, s.files, entry.status) })
			}
			isPublic := verdicts[like]
			uploads.Go(func() (err error) {
				entry.public, err = isPublic()
				return err
			})
			continue
		}
		uploads.Go(func() (err error) {
			entry.status, err = s.folder.Upload(uploading, targets[entry], entry.status, replication)
			entry.Path = entry.status.Path
			return err
		})
	}
	if m.jar != nil && m.jar.Path.IsLocal() {
		uploads.Go(func() (err error) {
			*m.jar, err = s.folder.Upload(uploading, mapreduce.JarFile, *m.jar, replication)
			return err
		})
	}
	if err := uploads.Wait(); err != nil {
		return err
	}
	return s.bundleLibJars(ctx, m)
}

// makeRoom makes the subfolders, and chooses a name in them for each item that is to be copied.
func (s *submission) makeRoom(ctx context.Context, m *shipment) (map[*item]string, error) {
	targets, taken := map[*item]string{}, map[string]bool{}
	for i, entry := range m.items {
		if entry.subfolder == "" || s.files.SameFileSystem(entry.Path, s.folder.Path) {
			entry.subfolder = ""
			continue
		}
		if taken[entry.subfolder+"/"+entry.Path.Name()] { // as by a/x and b/x#y
			entry.subfolder += strconv.Itoa(i)
		}
		if !taken[entry.subfolder] {
			if err := s.folder.Mkdir(ctx, entry.subfolder); err != nil {
				return nil, err
			}
		}
		targets[entry] = entry.subfolder + "/" + entry.Path.Name()
		taken[entry.subfolder], taken[targets[entry]] = true, true
	}
	return targets, nil
}

// bundleLibJars sends the uploaded jars as the one resource libjars/*, which keeps launch contexts small.
func (s *submission) bundleLibJars(ctx context.Context, m *shipment) error {
	jars := slices.DeleteFunc(slices.Clone(m.items), func(entry *item) bool { return entry.subfolder != libJars })
	renamed := slices.ContainsFunc(jars, func(jar *item) bool { return jar.Alias != "" })
	if len(jars) == 0 || renamed || !s.job.Reader().Bool("mapreduce.client.libjars.wildcard", true) {
		return nil
	}
	for _, jar := range jars {
		jar.bundled = true
	}
	folder, err := s.folder.Stat(ctx, libJars)
	m.items = append(m.items, &item{SideFile: mapreduce.SideFile{Path: folder.Path.Join("*")}, status: folder, kind: yarn.File})
	return err
}
