package ipc

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// ParseAddress turns a configured address into host:port. Like NetUtils.createSocketAddr, it ignores a scheme.
func ParseAddress(address, defaultPort string) (string, error) {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || strings.ContainsAny(parsed.Hostname(), "[]") {
		return "", errors.New("Does not contain a valid host:port authority")
	}
	port := cmp.Or(parsed.Port(), defaultPort)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("the port is missing or out of range")
	}
	return net.JoinHostPort(parsed.Hostname(), port), nil
}
