package history

import (
	"cmp"
	"context"
	"net/http"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

// SaveConf puts a job's job.xml where MRAppMaster would, so that it outlasts the staging folder.
func (s *Server) SaveConf(ctx context.Context, files *fs.Client, job *conf.Conf, id mapreduce.JobID, jobXML []byte) (fs.Path, error) {
	shared, err := fs.ParsePath(job.Get(dirKey))
	if err != nil {
		return shared, err
	}
	own := files.Qualify(shared).Join(files.User())
	if exists, _ := files.Exists(ctx, own); !exists { // what keeps it from looking keeps it from making, too
		if err := s.makeFolders(ctx, files, shared, own); err != nil {
			return own, err
		}
	}
	path := own.Join(id.String() + confSuffix)
	return path, files.WriteFile(ctx, path, jobXML, fs.CreateOptions{Overwrite: true, Permission: 0o770, IgnoreUmask: true})
}

// makeFolders goes on when the job is killed, which would leave the shared folder closed to all others for good.
func (s *Server) makeFolders(ctx context.Context, files *fs.Client, shared, own fs.Path) error {
	s.sharedFolder.Lock()
	defer s.sharedFolder.Unlock()
	ctx = context.WithoutCancel(ctx)
	ensure := func(dir fs.Path, mode fs.Permission) error {
		if exists, err := files.Exists(ctx, dir); exists || err != nil {
			return err
		}
		return cmp.Or(files.Mkdirs(ctx, dir, 0), files.SetPermission(ctx, dir, mode))
	}
	if err := ensure(shared, fs.Sticky|0o777); err != nil {
		return err
	}
	return ensure(own, 0o770)
}

func readConf(ctx context.Context, files *fs.Client, file fs.Path) (*conf.Conf, error) {
	data, err := env.ReadJobXML(ctx, files, file)
	if err != nil {
		return nil, err
	}
	settings := conf.New()
	settings.SetEnvironment(nil)
	return settings, settings.AddXML(file.String(), data)
}

// getConf reads the file anew each time, as HsWebServices does.
func (s *Server) getConf(r *http.Request) (rest.Reply, error) {
	job, err := s.jobOf(r)
	if err != nil {
		return rest.Reply{}, err
	}
	files, err := s.env.Files(s.env.Site(), s.env.User)
	if err != nil {
		return rest.Reply{}, err
	}
	defer files.Close()
	file, _ := fs.ParsePath(job.JobFile) // it was a path
	settings, err := readConf(r.Context(), files, file)
	if err != nil {
		return rest.Reply{}, rest.NotFound("unable to load configuration for job: %s: %v", job.ID, err)
	}
	masked := settings.Masked()
	return rest.Document("conf", rest.Fields("path", job.JobFile, "property", rest.List(masked.Keys(), func(key string) rest.Object {
		value, _ := masked.Raw(key)
		return rest.Fields("name", key, "value", value, "source", []string{masked.Origin(key).Source})
	}))), nil
}
