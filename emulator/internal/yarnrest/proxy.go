package yarnrest

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/web"
)

const (
	proxyTimeout = time.Minute
	// via marks a request that has been through the proxy, since a tracking URL can lead back to it.
	via = "1.1 bobbin"
)

// proxy serves a running master's pages, and redirects to those of one that has ended (WebAppProxyServlet).
func (a *api) proxy(w http.ResponseWriter, r *http.Request) {
	c := call{r, a.user(r)}
	report, err := resourcemanager.Ask(a.rm, func(s *scheduler.Scheduler) (yarn.ApplicationReport, error) {
		return call{r, a.env.User}.report(s) // the master applies the application's ACL itself
	})
	if err != nil {
		http.Error(w, fmt.Sprintf("Application %s could not be found in RM or history server", c.variable("app")), http.StatusNotFound)
		return
	}
	tracking := report.OriginalTrackingURL
	if tracking == scheduler.NotAvailable {
		http.Redirect(w, r, "/cluster/app/"+report.ID.String(), http.StatusFound)
		return
	}
	prefix := "/proxy/" + c.variable("app")
	target, err := targetOf(tracking, strings.TrimPrefix(r.URL.EscapedPath(), prefix), r.URL.RawQuery)
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadGateway)
	case report.State.Ended():
		http.Redirect(w, r, target.String(), http.StatusFound)
	case r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodPut:
		http.Error(w, "the proxy passes on only GET and PUT", http.StatusMethodNotAllowed)
	case slices.Contains(r.Header.Values("Via"), via):
		http.Error(w, "the tracking URL leads back to the proxy", http.StatusLoopDetected)
	default:
		a.forward(w, c, target, prefix)
	}
}

func targetOf(tracking, path, query string) (*url.URL, error) {
	if !strings.Contains(tracking, "://") {
		tracking = "http://" + tracking
	}
	target, err := url.Parse(tracking)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" {
		return nil, fmt.Errorf("the master's tracking URL %q is not an HTTP one", tracking)
	}
	target.Path = cmp.Or(target.Path, "/")
	if path = strings.TrimPrefix(path, "/"); path != "" {
		target = target.JoinPath(path)
	}
	target.RawQuery = strings.Trim(target.RawQuery+"&"+query, "&")
	return target, nil
}

func (a *api) forward(w http.ResponseWriter, c call, target *url.URL, prefix string) {
	transport := web.NewTransport(a.dialLoopback, proxyTimeout)
	transport.DisableKeepAlives = true
	proxy := httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = target, ""
			r.Out.Header.Del("Authorization")
			r.Out.Header.Set("Cookie", "proxy-user="+url.QueryEscape(c.user))
			r.Out.Header.Add("Via", via)
		},
		ModifyResponse: func(response *http.Response) error {
			if location, err := response.Location(); err == nil && location.Host == target.Host {
				response.Header.Set("Location", prefix+strings.TrimPrefix(location.RequestURI(), prefix))
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "cannot reach the master: "+err.Error(), http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(w, c.Request)
}

// dialLoopback reaches a master on this machine, under whichever name it gave, and never another machine.
func (a *api) dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if conn, err := a.env.Network.Dial(ctx, network, address); err == nil {
		return conn, nil // one of the cluster's own ports, which may be advertised as another
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		if !a.isThisMachine(host) {
			return nil, fmt.Errorf("%s is not this machine, and the emulator's proxy goes to no other", host)
		}
		host = "127.0.0.1"
	}
	return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(host, port))
}

// isThisMachine asks no name server.
func (a *api) isThisMachine(host string) bool {
	if ip := net.ParseIP(host); ip != nil {
		addresses, _ := net.InterfaceAddrs()
		return ip.IsUnspecified() || slices.ContainsFunc(addresses, func(address net.Addr) bool {
			network, ok := address.(*net.IPNet)
			return ok && network.IP.Equal(ip)
		})
	}
	firstLabel := func(name string) string { return strings.ToLower(strings.Split(name, ".")[0]) }
	own, _ := os.Hostname()
	return host == a.env.NodeAddress(env.NodeRPC, 0).Host || firstLabel(host) == "localhost" || firstLabel(host) == firstLabel(own)
}
