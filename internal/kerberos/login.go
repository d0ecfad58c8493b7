// Package kerberos gets service tickets from a ticket cache or a keytab, and speaks GSS-API with them.
package kerberos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"
)

const noKDC = "Cannot contact any KDC: check [realms] in krb5.conf, and the VPN"

// Login says where a user's credentials are. They are read for each connection, so a long run picks up a fresh kinit,
// and a keytab's tickets never expire in our hands.
type Login struct {
	Config    string // krb5.conf
	Keytab    string // if empty, the ticket cache is used
	Principal string // with Keytab: the first one in it if empty
	Cache     string // as in KRB5CCNAME
}

// Whoami returns the full name of the principal, and the default realm. It asks no KDC.
func (l Login) Whoami() (principal, defaultRealm string, err error) {
	user, err := l.client()
	if err != nil {
		return "", "", err
	}
	return principalOf(user), user.Config.LibDefaults.DefaultRealm, nil
}

func principalOf(user *client.Client) string {
	return user.Credentials.CName().PrincipalNameString() + "@" + user.Credentials.Realm()
}

// Initiate gets a ticket for service/host and makes the first message to that server.
func (l Login) Initiate(ctx context.Context, service, host string) (*Session, error) {
	type outcome struct {
		session *Session
		err     error
	}
	done := make(chan outcome, 1)
	go func() { // gokrb5 takes no context, and gives up on a KDC after five seconds
		session, err := l.initiate(service + "/" + host)
		done <- outcome{session, err}
	}()
	select {
	case got := <-done:
		return got.session, got.err
	case <-ctx.Done():
		return nil, fmt.Errorf("%s (%w)", noKDC, ctx.Err())
	}
}

func (l Login) initiate(server string) (*Session, error) {
	user, err := l.client()
	if err != nil {
		return nil, err
	}
	defer user.Destroy()
	if l.Keytab != "" {
		if err := user.Login(); err != nil {
			return nil, fmt.Errorf("Login failure for user: %s from keytab %s: %w", principalOf(user), l.Keytab, explain(err))
		}
	}
	ticket, key, err := user.GetServiceTicket(server)
	if err != nil {
		return nil, fmt.Errorf("%s got no ticket for %s: %w", principalOf(user), server, explain(err))
	}
	return newSession(user.Credentials, ticket, key)
}

func (l Login) client() (*client.Client, error) {
	realms, err := loadConfig(cmp.Or(l.Config, defaultConfigPath()))
	switch {
	case err != nil:
		return nil, err
	case l.Keytab != "":
		return l.fromKeytab(realms.Config)
	case l.Cache != "":
		return realms.fromCache(l.Cache)
	}
	return realms.fromDefaultCache(javaCache())
}

// javaCache is where Hadoop looks for a ticket, and where Java's kinit writes.
func javaCache() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("USERPROFILE"), "krb5cc_"+os.Getenv("USERNAME"))
	}
	return "/tmp/krb5cc_" + strconv.Itoa(os.Getuid())
}

// fromDefaultCache goes on to the cache of krb5.conf, since running kinit would never fill the usual one.
func (s *settings) fromDefaultCache(usual string) (*client.Client, error) {
	user, err := s.fromCache(usual)
	if err != nil && s.cache != "" {
		return s.fromCache(s.cache)
	}
	return user, err
}

func (l Login) fromKeytab(realms *config.Config) (*client.Client, error) {
	data, err := os.ReadFile(l.Keytab)
	if err != nil {
		return nil, fmt.Errorf("cannot read the keytab: %w", err)
	}
	keys := keytab.New()
	// gokrb5's own message would quote the file's bytes, keys and all.
	if _, err := guarded(func() (any, error) { return nil, keys.Unmarshal(data) }); err != nil || len(keys.Entries) == 0 {
		return nil, fmt.Errorf("%s is not a keytab, or holds no key", l.Keytab)
	}
	first := keys.Entries[0].Principal.String()
	name, realm, _ := strings.Cut(cmp.Or(l.Principal, first), "@")
	realm = cmp.Or(realm, realms.LibDefaults.DefaultRealm)
	var kinds []int32
	for _, entry := range keys.Entries {
		if entry.Principal.String() == name+"@"+realm {
			kinds = append(kinds, entry.Key.KeyType)
		}
	}
	if kinds == nil {
		return nil, fmt.Errorf("the keytab %s has no key for %s@%s; it has one for %s", l.Keytab, name, realm, first)
	}
	realms.LibDefaults.DefaultTktEnctypeIDs = kinds // or the KDC may pick a kind of key that the keytab lacks
	return client.NewWithKeytab(name, realm, keys, realms, client.DisablePAFXFAST(true)), nil
}

func (s *settings) fromCache(name string) (*client.Client, error) {
	path, err := cachePath(name)
	if err != nil {
		return nil, err
	}
	cache, err := guarded(func() (*credentials.CCache, error) { return credentials.LoadCCache(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no Kerberos ticket in %s; run kinit, or give a keytab", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the ticket cache %s: %w; run kinit", path, err)
	}
	granting := types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+cache.GetClientRealm())
	if ticket, ok := cache.GetEntry(granting); !ok {
		return nil, fmt.Errorf("there is no Kerberos ticket in %s; run kinit", path)
	} else if time.Now().After(ticket.EndTime) {
		return nil, fmt.Errorf("the Kerberos ticket in %s expired at %s; run kinit", path, ticket.EndTime.Format(time.DateTime))
	}
	return client.NewFromCCache(cache, s.Config, client.DisablePAFXFAST(true))
}

func cachePath(name string) (string, error) {
	kind, path, hasKind := strings.Cut(name, ":")
	switch {
	case !hasKind || len(kind) == 1 || strings.ContainsAny(kind, `/\`):
		return name, nil
	case kind == "FILE":
		return path, nil
	}
	return "", fmt.Errorf("bobbin cannot read a ticket cache of the kind %s; set KRB5CCNAME=FILE:PATH and run kinit again", kind)
}

// explain adds the cure. gokrb5 keeps the KDC's code only as text.
func explain(err error) error {
	for _, known := range [][2]string{
		{"KRB_AP_ERR_SKEW", "Clock skew too great: set this machine's clock by the KDC's"},
		{"clock skew", "Clock skew too great: set this machine's clock by the KDC's"},
		{"KDC_ERR_C_PRINCIPAL_UNKNOWN", "Client not found in Kerberos database: check the principal's name and realm"},
		{"KDC_ERR_S_PRINCIPAL_UNKNOWN", "Server not found in Kerberos database: check [domain_realm] in krb5.conf"},
		{"KDC_ERR_PREAUTH_FAILED", "the KDC has another key than the keytab: export the keytab again"},
		{"Decrypting_Error", "the KDC has another key than the keytab: export the keytab again"},
		{"KRB_AP_ERR_TKT_EXPIRED", "the Kerberos ticket expired: run kinit"},
		{"Networking_Error", noKDC},
	} {
		if strings.Contains(err.Error(), known[0]) {
			return fmt.Errorf("%s (%w)", known[1], err)
		}
	}
	return err
}
