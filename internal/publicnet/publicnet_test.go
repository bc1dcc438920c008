package publicnet

import (
	"errors"
	"net"
	"net/http"
	"testing"
)

// The guard is given addresses as values: nothing here is dialled.
func TestOnlyPublicAddressesPass(t *testing.T) {
	for _, host := range []string{
		"127.0.0.1", "127.8.8.8", "10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "169.254.1.1", "100.64.0.1",
		"100.127.255.255", "0.0.0.0", "0.1.2.3", "224.0.0.1", "255.255.255.255", "240.0.0.1", "198.18.0.1", "192.0.0.8",
		"::", "::1", "fe80::1", "fe80::1%eth0", "fc00::1", "fd12::1", "fec0::1", "ff02::1", "::ffff:10.0.0.1", "::ffff:8.8.8.8",
		"::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::1", "2001::1", "not-an-address",
	} {
		if err := refusePrivate("tcp", net.JoinHostPort(host, "443"), nil); !errors.Is(err, ErrPrivate) {
			t.Errorf("%s: got %v, want a refusal", host, err)
		}
	}
	for _, host := range []string{"8.8.8.8", "172.32.0.1", "100.128.0.1", "100.63.255.255", "2606:4700::1", "2001:4860::1"} {
		if err := refusePrivate("tcp", net.JoinHostPort(host, "443"), nil); err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
}

func TestConfinedTransportUsesNoProxy(t *testing.T) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment}
	if Confine(transport); transport.Proxy != nil {
		t.Error("the proxy is still set")
	}
}
