package fs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const (
	currentTrash     = "Current"
	checkpointLayout = "060102150405"
)

// MoveToTrash moves p below the user's .Trash/Current, and gives its new path. It gives the zero Path and does nothing
// when fs.trash.interval is 0 on both the NameNode and the client, or when p is in the trash already.
func (c *Client) MoveToTrash(ctx context.Context, p Path) (Path, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return Path{}, err
	}
	if interval, err := c.trashInterval(ctx, s); err != nil || interval <= 0 {
		return Path{}, err
	}
	trash := c.trashOn(p)
	switch {
	case trash.Contains(p):
		return Path{}, nil
	case p.Contains(trash):
		return Path{}, exception.IO.Errorf("Cannot move \"%s\" to the trash, as it contains the trash", p)
	}
	target, err := c.placeInTrash(ctx, trash, p)
	if n, ok := s.(*nameNode); ok && err == nil { // the flag makes the NameNode ask for the right to delete
		request := &hdfspb.RenameRequest{Source: &p.Path, Destination: &target.Path, Overwrite: new(false), MoveToTrash: new(true)}
		err = n.call(ctx, p, "rename2", request, new(hdfspb.Empty))
	} else if err == nil {
		err = s.rename(ctx, p, target, false)
	}
	if err != nil {
		return Path{}, fmt.Errorf("Failed to move %s to trash %s: %w", p, target, err)
	}
	return target, nil
}

// placeInTrash makes the folders for p. A name that an earlier deletion has taken gets the time appended.
func (c *Client) placeInTrash(ctx context.Context, trash, p Path) (Path, error) {
	place := trash.Join(currentTrash)
	names := strings.Split(p.Path[native().driveLength(p.Path)+1:], "/")
	for i, name := range names {
		for stamp := time.Now().UnixMilli(); ; stamp++ {
			status, err := c.Stat(ctx, place.Join(name))
			if errors.Is(err, os.ErrNotExist) || err == nil && status.IsDir && i < len(names)-1 {
				break
			} else if err != nil {
				return place, err
			}
			name = names[i] + strconv.FormatInt(stamp, 10)
		}
		place = place.Join(name)
	}
	// The trash is made first, so that it is private whatever mode the parents made on the way get.
	if err := c.Mkdirs(ctx, trash, 0o700); err != nil {
		return place, err
	}
	return place, c.Mkdirs(ctx, place.Parent(), 0o700)
}

// Expunge turns the user's current trash on p's file system into a checkpoint, and deletes the checkpoints that are
// older than fs.trash.interval, or else all.
func (c *Client) Expunge(ctx context.Context, p Path, all bool) error {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return err
	}
	interval, err := c.trashInterval(ctx, s)
	if err != nil {
		return err
	}
	entries, err := c.List(ctx, c.trashOn(p))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := entry.Path.Name()
		made, notCheckpoint := time.ParseInLocation(checkpointLayout, name[:min(len(name), len(checkpointLayout))], time.Local)
		switch {
		case all && name == currentTrash, notCheckpoint == nil && (all || time.Since(made) > interval):
			err = errors.Join(err, c.Delete(ctx, entry.Path, true))
		case name == currentTrash:
			err = errors.Join(err, c.checkpoint(ctx, entry.Path))
		}
	}
	return err
}

func (c *Client) checkpoint(ctx context.Context, current Path) error {
	name := time.Now().Format(checkpointLayout)
	err := c.Rename(ctx, current, current.Parent().Join(name))
	for attempt := 1; errors.Is(err, os.ErrExist); attempt++ {
		err = c.Rename(ctx, current, current.Parent().Join(name+"-"+strconv.Itoa(attempt)))
	}
	return err
}

func (c *Client) trashOn(p Path) Path { return c.homeOn(p).Join(".Trash") }

// trashInterval lets the NameNode's setting win over the client's.
func (c *Client) trashInterval(ctx context.Context, s store) (time.Duration, error) {
	if server, ok := s.(trashKeeper); ok {
		if minutes, err := server.trashMinutes(ctx); err != nil || minutes != 0 {
			return time.Duration(minutes) * time.Minute, err
		}
	}
	settings := c.conf.Reader()
	return time.Duration(settings.Float("fs.trash.interval", 0) * float64(time.Minute)), settings.Err()
}

// trashKeeper is a store that has an fs.trash.interval of its own.
type trashKeeper interface {
	trashMinutes(ctx context.Context) (uint64, error)
}

func (n *nameNode) trashMinutes(ctx context.Context) (uint64, error) {
	response, err := n.serverDefaults(ctx)
	return response.GetDefaults().GetTrashInterval(), err
}

func (w *webHDFS) trashMinutes(ctx context.Context) (uint64, error) {
	var reply struct {
		FsServerDefaults struct{ TrashInterval uint64 }
	}
	err := w.call(ctx, w.root, operation(http.MethodGet, "GETSERVERDEFAULTS", w.root), &reply)
	return reply.FsServerDefaults.TrashInterval, err
}
