package fs

import (
	"context"
	"io"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
)

// absentDisk is the local disk as another machine has it: without the client's files and folders.
type absentDisk struct{}

func (absentDisk) stat(_ context.Context, p Path) (Status, error) { return Status{}, errNoSuchFile(p) }

func (absentDisk) list(_ context.Context, p Path, _ bool) ([]Status, error) {
	return nil, errNoSuchFile(p)
}

func (absentDisk) blocks(_ context.Context, p Path) ([]Block, error) { return nil, errNoSuchFile(p) }

func (absentDisk) open(_ context.Context, p Path) (File, error) { return nil, errNoSuchFile(p) }

func (d absentDisk) create(ctx context.Context, p Path, _ CreateOptions) (io.WriteCloser, error) {
	return nil, d.mkdirs(ctx, p.Parent(), 0)
}

func (absentDisk) append(_ context.Context, p Path) (io.WriteCloser, error) {
	return nil, errNoSuchFile(p)
}

func (absentDisk) mkdirs(_ context.Context, p Path, _ Permission) error {
	return exception.IO.Errorf("Mkdirs failed to create %s: a node does not share the client's disk", p)
}

func (absentDisk) rename(_ context.Context, from, _ Path, _ bool) error { return errNoSuchFile(from) }

func (absentDisk) delete(context.Context, Path, bool) error { return nil }

func (absentDisk) setPermission(_ context.Context, p Path, _ Permission) error {
	return errNoSuchFile(p)
}

func (absentDisk) setOwner(_ context.Context, p Path, _, _ string) error { return errNoSuchFile(p) }

func (absentDisk) setReplication(_ context.Context, p Path, _ int) error { return errNoSuchFile(p) }

func (absentDisk) setTimes(_ context.Context, p Path, _, _ time.Time) error { return errNoSuchFile(p) }

func (absentDisk) truncate(_ context.Context, p Path, _ int64) (bool, error) {
	return false, errNoSuchFile(p)
}

func (absentDisk) checkAccess(_ context.Context, p Path, _ Permission) error { return errNoSuchFile(p) }

func (absentDisk) close() error { return nil }
