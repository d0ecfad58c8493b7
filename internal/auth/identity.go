// Package auth decides who a client is and how it proves that, from its settings and environment, as Hadoop's
// UserGroupInformation does.
package auth

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/kerberos"
	"github.com/bobbin/bobbin/internal/token"
)

// Keys that say in a configuration what the environment says for a whole process, and win over it.
const (
	KeytabKey    = "bobbin.kerberos.keytab"                     // KRB5KEYTAB
	PrincipalKey = "bobbin.kerberos.principal"                  // KRB5PRINCIPAL
	ConfigKey    = "bobbin.kerberos.krb5-conf"                  // KRB5_CONFIG
	CacheKey     = "hadoop.security.kerberos.ticket.cache.path" // KRB5CCNAME
	ProxyUserKey = "bobbin.proxy-user"                          // HADOOP_PROXY_USER
)

const (
	authenticationKey = "hadoop.security.authentication"
	protectionKey     = "hadoop.rpc.protection"
)

// Settings is a Hadoop configuration.
type Settings interface {
	Get(key string) string
}

// Identity is a client's user.
type Identity struct {
	// User is the short name, which owns files and applications.
	User string
	// Principal is the full name of the Kerberos login. It is empty under simple authentication, and when there are no
	// credentials: as in Hadoop, that fails only once a server asks for them.
	Principal string

	settings     Settings
	login        *kerberos.Login
	held         token.Credentials // preferred to a ticket
	defaultRealm string
	loggedIn     string // the short name of who logs in, which differs from User under a proxy
	protection   []ipc.Protection
}

// New reads the settings. The asked user may be empty; under Kerberos, asking for another than the one who logs in
// makes that one a proxy. The local user is who logs in under simple authentication.
func New(settings Settings, asked, local string) (*Identity, error) {
	setting := func(key, variable string) string {
		return cmp.Or(strings.TrimSpace(settings.Get(key)), os.Getenv(variable))
	}
	id := &Identity{settings: settings, loggedIn: cmp.Or(asked, local)}
	var err error
	if id.protection, err = ParseProtection(settings, protectionKey); err != nil {
		return nil, err
	}
	switch method := strings.TrimSpace(settings.Get(authenticationKey)); strings.ToLower(method) {
	case "", "simple":
	case "kerberos":
		err = id.useKerberos(kerberos.Login{
			Config: setting(ConfigKey, "KRB5_CONFIG"), Cache: setting(CacheKey, "KRB5CCNAME"),
			Keytab: setting(KeytabKey, "KRB5KEYTAB"), Principal: setting(PrincipalKey, "KRB5PRINCIPAL"),
		})
	default:
		err = fmt.Errorf("Invalid attribute value for %s of %s", authenticationKey, method)
	}
	id.User = cmp.Or(asked, setting(ProxyUserKey, "HADOOP_PROXY_USER"), id.loggedIn)
	// Tokens would make the client their owner, whoever it was asked to be. Nor does loginUserFromKeytab read any.
	asItself := id.User == local && id.Principal == "" || !id.Proxied() && id.Principal != ""
	if err == nil && id.Kerberized() && id.login.Keytab == "" && asItself {
		err = id.loadTokens()
	}
	return id, err
}

func (id *Identity) useKerberos(login kerberos.Login) (err error) {
	id.login = &login
	if id.Principal, id.defaultRealm, err = login.Whoami(); err != nil {
		return nil // connecting gives this error
	}
	id.loggedIn, err = shortName(id.Principal, id.defaultRealm, id.settings.Get(rulesKey))
	return err
}

// ParseProtection reads a list of protection levels.
func ParseProtection(settings Settings, key string) (levels []ipc.Protection, err error) {
	for name := range strings.SplitSeq(settings.Get(key), ",") {
		level := ipc.Protection(strings.ToLower(strings.TrimSpace(name)))
		if slices.Contains(ipc.Protections(), level) {
			levels = append(levels, level)
		} else if level != "" {
			return nil, fmt.Errorf("%s has %q, which is none of %s", key, name, ipc.Protections())
		}
	}
	return levels, nil
}

// Kerberized reports whether the settings ask for Kerberos.
func (id *Identity) Kerberized() bool { return id.login != nil }

// Proxied reports whether another user logs in and acts as User.
func (id *Identity) Proxied() bool { return id.User != id.loggedIn }

// Dress completes the configuration of an RPC client. principalKey names the setting with the server's principal, and
// is empty for a server that takes only tokens.
func (id *Identity) Dress(config ipc.ClientConfig, principalKey string) ipc.ClientConfig {
	config.User, config.Protection = cmp.Or(id.Principal, id.User), id.protection
	config.MaxReply, _ = strconv.Atoi(strings.TrimSpace(id.settings.Get("ipc.maximum.response.length"))) // or else the default
	if id.Proxied() {
		config.User, config.RealUser = id.User, cmp.Or(id.Principal, id.loggedIn)
	}
	if id.Kerberized() {
		config.AllowSimple = strings.EqualFold(strings.TrimSpace(id.settings.Get("ipc.client.fallback-to-simple-auth-allowed")), "true")
		config.Kerberos = func(ctx context.Context, address, service, host string) (*kerberos.Session, error) {
			if err := id.checkServer(ctx, principalKey, address, service+"/"+host); err != nil {
				return nil, err
			}
			session, err := id.login.Initiate(ctx, service, host)
			return session, id.despiteTokens(err, "none is for "+address)
		}
	}
	if len(id.held.Tokens) > 0 && principalKey != "" {
		config.FindToken = func(ctx context.Context, address string) *token.Token { return id.tokenFor(ctx, principalKey, address) }
	}
	return config
}

// Ticket is the first GSS-API message to service/host, as SPNEGO sends it. The identity must be Kerberized.
func (id *Identity) Ticket(ctx context.Context, service, host string) ([]byte, error) {
	session, err := id.login.Initiate(ctx, service, host)
	if err != nil {
		return nil, id.despiteTokens(err, "bobbin can use none over HTTP")
	}
	return session.Hello, nil
}
