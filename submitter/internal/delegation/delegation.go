// Package delegation gets the tokens with which an application's containers act as its user on a Kerberized cluster.
package delegation

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/token"
)

// Renewer is the ResourceManager's principal; of several, the first one's (YarnClientUtils.getRmPrincipal).
func Renewer(ctx context.Context, site *conf.Conf) (string, error) {
	r := site.Reader()
	principal, address := r.Trimmed("yarn.resourcemanager.principal", ""), r.Trimmed("yarn.resourcemanager.address", "")
	if principal == "" {
		return "", errors.New("Can't get Master Kerberos principal for use as renewer: set yarn.resourcemanager.principal")
	}
	if ids := r.Strings("yarn.resourcemanager.ha.rm-ids"); len(ids) > 0 && r.Bool("yarn.resourcemanager.ha.enabled", false) {
		address = cmp.Or(r.Trimmed("yarn.resourcemanager.address."+ids[0], ""), r.Trimmed("yarn.resourcemanager.hostname."+ids[0], ""))
	}
	return auth.ServerPrincipal(ctx, principal, (&url.URL{Host: address}).Hostname()), r.Err()
}

// Add puts a token for each file system among the paths into credentials. Those that it has already stay.
func Add(ctx context.Context, credentials *token.Credentials, files *fs.Client, renewer string, paths []fs.Path) error {
	encoded, err := files.DelegationTokens(ctx, renewer, paths...)
	if err != nil {
		return err
	}
	fetched, err := token.ParseCredentials(encoded)
	if len(fetched.Tokens) > 0 {
		maps.Copy(fetched.Tokens, credentials.Tokens)
		credentials.Tokens = fetched.Tokens
	}
	return err
}

// LogFolder is where nodes aggregate logs, for which they use the application's tokens. It is empty if they do not.
func LogFolder(site *conf.Conf) ([]fs.Path, error) {
	r := site.Reader()
	if !r.Bool("yarn.log-aggregation-enable", false) {
		return nil, r.Err()
	}
	dir, err := fs.ParsePath(r.Trimmed("yarn.nodemanager.remote-app-log-dir", "/tmp/logs"))
	return []fs.Path{dir}, cmp.Or(r.Err(), err)
}
