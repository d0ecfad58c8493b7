package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/token"
	"github.com/bobbin/bobbin/submitter/internal/delegation"
)

const (
	krb5Key  = "security.kerberos.krb5-conf.path"
	krb5Name = "krb5.conf"
)

func (c *Config) keytabKey() string {
	return c.first("security.kerberos.login.keytab", "security.keytab")
}

func (c *Config) principalKey() string {
	return c.first("security.kerberos.login.principal", "security.principal")
}

// applyLogin makes the client log in as the cluster will.
func (c *Config) applyLogin(site *conf.Conf) error {
	if (c.Get(c.keytabKey()) == "") != (c.Get(c.principalKey()) == "") {
		return fmt.Errorf("Kerberos login configuration is invalid: set both %s and %s, or neither", c.keytabKey(), c.principalKey())
	}
	for ours, flinks := range map[string]string{auth.KeytabKey: c.keytabKey(), auth.PrincipalKey: c.principalKey(), auth.ConfigKey: krb5Key} {
		if value := c.Get(flinks); value != "" {
			site.SetFrom(ours, value, flinks)
		}
	}
	return nil
}

// login is what a cluster needs to log in by itself, and so to outlive its tokens.
type login struct {
	keytabPath   string // in the container
	keytab, krb5 *file  // nil unless they are shipped
}

func (l login) files() (files []*file) {
	for _, f := range []*file{l.keytab, l.krb5} {
		if f != nil {
			files = append(files, f)
		}
	}
	return files
}

func (c *Client) findLogin(ctx context.Context, r *reader) (l login, err error) {
	if r.Get(krb5Key) != "" {
		if l.krb5, err = c.loginFile(ctx, r.Config, krb5Key, krb5Name); err != nil {
			return l, err
		}
	}
	if r.Get(r.keytabKey()) == "" {
		return l, nil
	}
	l.keytabPath = cmp.Or(r.Get("yarn.security.kerberos.localized-keytab-path"), "krb5.keytab")
	if r.word("yarn.security.kerberos.ship-local-keytab", "TRUE", "FALSE") == "TRUE" {
		if !filepath.IsLocal(l.keytabPath) {
			return l, errors.New("yarn.security.kerberos.localized-keytab-path must be inside the container's folder when the keytab is shipped")
		}
		l.keytab, err = c.loginFile(ctx, r.Config, r.keytabKey(), l.keytabPath)
	}
	return l, err
}

func (c *Client) loginFile(ctx context.Context, config *Config, key, name string) (*file, error) {
	status, err := c.files.Stat(ctx, fs.LocalPath(config.Get(key)))
	if err == nil && status.IsDir {
		err = fmt.Errorf("%s is a folder", status.Path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return &file{key: name, source: status, kind: yarn.File, undescribed: true}, nil
}

// describeLogin names the files in variables of their own, from which the JobManager ships them to TaskManagers.
func (d *deployment) describeLogin(launch yarn.LaunchContext) {
	if d.login.keytabPath != "" {
		launch.Environment["_LOCAL_KEYTAB_PATH"] = d.login.keytabPath
		launch.Environment["_KEYTAB_PRINCIPAL"] = d.config.Get(d.config.principalKey())
	}
	for variable, f := range map[string]*file{"_REMOTE_KEYTAB_PATH": d.login.keytab, "_KRB5_PATH": d.login.krb5} {
		if f != nil {
			launch.Environment[variable] = launch.Resources[f.key].URL.String()
		}
	}
}

// tokens are those with which nodes fetch the files, and with which a cluster that has no keytab works.
// The ResourceManager renews them; Flink's client names no renewer from 1.17, so its tokens last a day.
func (c *Client) tokens(ctx context.Context, d *deployment) ([]byte, error) {
	r := &reader{Config: d.config}
	wanted := r.word(r.first("security.delegation.tokens.enabled", "security.kerberos.fetch.delegation-token"), "TRUE", "FALSE")
	if !c.identity.Kerberized() || wanted == "FALSE" {
		return nil, r.err
	}
	renewer, err := delegation.Renewer(ctx, c.site)
	if err != nil {
		return nil, err
	}
	paths, err := delegation.LogFolder(c.site)
	if err != nil {
		return nil, err
	}
	paths = append(paths, c.files.Home(), d.home)
	for _, f := range d.files {
		if !f.needsUpload() {
			paths = append(paths, f.source.Path)
		}
	}
	key := r.first("security.kerberos.access.hadoopFileSystems", "yarn.security.kerberos.additionalFileSystems")
	for _, name := range r.list(key) {
		path, err := c.remotePath(key, name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	var credentials token.Credentials
	err = cmp.Or(r.err, delegation.Add(ctx, &credentials, c.files, renewer, paths))
	return credentials.Marshal(), err
}
