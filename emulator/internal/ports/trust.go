package ports

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

var errNoOwner = errors.New("no process of this machine holds its other end")

// private reports whether the cluster is for its own OS user alone.
func (s *Set) private() bool {
	return s.config.Bind.IsLoopback()
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// refuseForeignRequests keeps web pages from using the user's browser to submit a command: a page of another site
// shows in Origin, and one whose name was rebound to this address shows in Host.
func (s *Set) refuseForeignRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cause := s.foreign(r); cause != "" {
			http.Error(w, "bobbin refuses this request: "+cause, http.StatusForbidden)
			return
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

func (s *Set) foreign(r *http.Request) string {
	if host := (&url.URL{Host: r.Host}).Hostname(); !s.answersTo(host) {
		return fmt.Sprintf("Host %q is not this cluster; --advertise gives the cluster a name", r.Host)
	}
	if origin := r.Header.Get("Origin"); origin != "" && !strings.EqualFold(origin, "http://"+r.Host) {
		return fmt.Sprintf("Origin %q is not this server", origin)
	}
	return ""
}

func (s *Set) answersTo(host string) bool {
	if isLoopback(host) || strings.EqualFold(host, s.advertised.Load().Host) {
		return true
	}
	_, err := netip.ParseAddr(host) // only a name can be rebound
	return err == nil && !s.private()
}
