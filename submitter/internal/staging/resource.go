package staging

import (
	"context"
	"net"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Resource tells a node to fetch a file.
func Resource(file fs.Status, kind yarn.ResourceType, visibility yarn.Visibility) yarn.LocalResource {
	url := yarn.URL{Scheme: file.Path.Scheme, Host: file.Path.Authority, Path: file.Path.Path}
	if _, port, err := net.SplitHostPort(url.Host); err == nil {
		url.Host = strings.TrimSuffix(url.Host, ":"+port)
		url.Port, _ = strconv.Atoi(port)
	}
	resource := yarn.LocalResource{URL: url, Size: file.Length, Type: kind, Visibility: visibility}
	if !file.ModTime.IsZero() { // it is on a dry run
		resource.Timestamp = file.ModTime.UnixMilli()
	}
	return resource
}

// IsPublic reports whether everyone can read a file, which lets nodes share one copy of it among users.
func IsPublic(ctx context.Context, files *fs.Client, file fs.Status) (bool, error) {
	const othersRead, othersEnter = 0o004, 0o001
	if file.Permission&othersRead == 0 || file.Encrypted {
		return false, nil
	}
	for path := file.Path; !path.IsRoot(); {
		path = path.Parent()
		folder, err := files.Stat(ctx, path)
		if err != nil || folder.Permission&othersEnter == 0 {
			return false, err
		}
	}
	return true, nil
}
