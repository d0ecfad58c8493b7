package env

import (
	"context"
	"fmt"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/limit"
)

// MaxJobXML is the size of the largest job.xml that package conf parses.
const MaxJobXML = 64 << 20

// ReadJobXML reads a configuration that a client has written, unless it is too large.
func ReadJobXML(ctx context.Context, files *fs.Client, file fs.Path) ([]byte, error) {
	if status, _ := files.Stat(ctx, file); status.Length > MaxJobXML { // a failure comes again below
		return nil, fmt.Errorf("%s is %w", file, limit.Error(MaxJobXML))
	}
	return files.ReadFile(ctx, file)
}
