// Package publicnet keeps a restricted configuration's connections off private networks.
// It checks the address that is dialled, so neither DNS nor a redirect gets around it.
package publicnet

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"
)

const dialTimeout = 30 * time.Second

// ErrPrivate is why a dial was refused.
var ErrPrivate = errors.New("restricted mode allows public addresses only")

// globalIPv6 leaves out the IPv4-mapped, IPv4-compatible and NAT64 forms, and all that is local.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// reserved are the ranges that netip counts as global although they are not on the internet.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),       // this network
	netip.MustParsePrefix("100.64.0.0/10"),   // carrier-grade NAT
	netip.MustParsePrefix("192.0.0.0/24"),    // protocol assignments
	netip.MustParsePrefix("192.0.2.0/24"),    // documentation
	netip.MustParsePrefix("198.18.0.0/15"),   // benchmarks
	netip.MustParsePrefix("198.51.100.0/24"), // documentation
	netip.MustParsePrefix("203.0.113.0/24"),  // documentation
	netip.MustParsePrefix("240.0.0.0/4"),     // future use
	netip.MustParsePrefix("2001::/23"),       // protocol assignments, with Teredo
	netip.MustParsePrefix("2001:db8::/32"),   // documentation
	netip.MustParsePrefix("2002::/16"),       // 6to4, which embeds an IPv4 address
}

func isPublic(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(reserved, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// IsLoopback reports whether a host, without its port, is this machine by name or by address.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// Confine makes a transport refuse every address that is not public.
func Confine(transport *http.Transport) {
	transport.DialContext = (&net.Dialer{Timeout: dialTimeout, Control: refusePrivate}).DialContext
	transport.Proxy = nil // A proxy would dial for us, unchecked.
}

// refusePrivate sees the address after its name is resolved, so DNS cannot change it afterwards.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !isPublic(target.Addr()) {
		return ErrPrivate
	}
	return nil
}
