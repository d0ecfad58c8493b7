package hdfs

import (
	"net/netip"
	"slices"
)

// MayImpersonate reports whether the hadoop.proxyuser keys let a user at an address act as another.
func (h *HDFS) MayImpersonate(realUser, user, address string) bool {
	settings := h.env.Conf.Reader()
	allows := func(list string, fits func(string) bool) bool {
		return slices.ContainsFunc(settings.Strings("hadoop.proxyuser."+realUser+"."+list), func(item string) bool { return item == "*" || fits(item) })
	}
	isUser := func(name string) bool { return name == user }
	isGroup := func(group string) bool { return slices.Contains(h.User(user).Groups(), group) }
	isHost := func(host string) bool {
		ip, _ := netip.ParseAddr(address)
		network, _ := netip.ParsePrefix(host)
		return host == address || network.Contains(ip) || host == "localhost" && ip.IsLoopback()
	}
	return (allows("users", isUser) || allows("groups", isGroup)) && allows("hosts", isHost)
}
