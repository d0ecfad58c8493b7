package auth

import (
	"context"
	"fmt"
	"net"
	"path"
	"strings"
)

// checkServer keeps a server from claiming another service's name (SaslRpcClient.getServerPrincipal).
func (id *Identity) checkServer(ctx context.Context, key, address, claimed string) error {
	if key == "" {
		return fmt.Errorf("%s takes only tokens, and this user has none for it", address)
	}
	if pattern := strings.TrimSpace(id.settings.Get(key + ".pattern")); pattern != "" {
		flat := strings.NewReplacer("/", "\x00") // a star stands for slashes too
		if ok, _ := path.Match(flat.Replace(withoutRealm(pattern)), flat.Replace(claimed)); !ok {
			return fmt.Errorf("Server has invalid Kerberos principal: %s, doesn't match the pattern: %s (%s.pattern)", claimed, pattern, key)
		}
		return nil
	}
	configured := strings.TrimSpace(id.settings.Get(key))
	if configured == "" {
		return fmt.Errorf("Failed to specify server's Kerberos principal name: set %s; the server calls itself %s", key, claimed)
	}
	host, _, _ := net.SplitHostPort(address)
	if withoutRealm(fillHost(configured, host)) == claimed {
		return nil
	}
	if expected := ServerPrincipal(ctx, configured, host); withoutRealm(expected) != claimed {
		return fmt.Errorf("Server has invalid Kerberos principal: %s, expecting: %s; correct %s", claimed, expected, key)
	}
	return nil
}

func withoutRealm(principal string) string {
	name, _, _ := strings.Cut(principal, "@")
	return name
}

func fillHost(principal, host string) string {
	return strings.Replace(principal, "/_HOST@", "/"+strings.ToLower(host)+"@", 1)
}

// ServerPrincipal replaces _HOST in a configured principal with the canonical name of host.
func ServerPrincipal(ctx context.Context, configured, host string) string {
	if !strings.Contains(configured, "/_HOST@") {
		return configured
	}
	return fillHost(configured, CanonicalName(ctx, host))
}

// CanonicalName is the name that the host's address resolves back to, or else the host as given.
func CanonicalName(ctx context.Context, host string) string {
	addresses, err := net.DefaultResolver.LookupHost(ctx, host)
	if err != nil {
		return host
	}
	names, _ := net.DefaultResolver.LookupAddr(ctx, addresses[0])
	if len(names) == 0 {
		return host
	}
	return strings.TrimSuffix(names[0], ".")
}

// TokenService is the name under which Hadoop's clients look for the token of the server at host:port
// (SecurityUtil.buildTokenService).
func (id *Identity) TokenService(ctx context.Context, address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || strings.EqualFold(strings.TrimSpace(id.settings.Get("hadoop.security.token.service.use_ip")), "false") {
		return strings.ToLower(address), err
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", host) // Hadoop's JVMs prefer IPv4
	if err != nil {
		return "", fmt.Errorf("name the service of a token: %w", err)
	}
	return net.JoinHostPort(addresses[0].Unmap().String(), port), nil
}
