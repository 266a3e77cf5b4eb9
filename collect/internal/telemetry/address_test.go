package telemetry

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"testing"
)

func TestEachAddressKeepsItsName(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Host != "example.com:8443" || r.TLS.ServerName != "example.com" {
			t.Errorf("asked as %s, with the TLS name %s", r.Host, r.TLS.ServerName)
		}
	}))
	defer server.Close()
	var dialled []string
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		dialled = append(dialled, address)
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	lookup := func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("fd00::2"), netip.MustParseAddr("fd00::1")}, nil
	}
	for _, address := range Locate(t.Context(), []string{"https://example.com:8443"}, dial, lookup) {
		trust := server.Client().Transport.(*http.Transport).TLSClientConfig
		address.Client.HTTP.Transport.(*http.Transport).TLSClientConfig = trust
		if _, err := address.Client.Get(t.Context(), "/metrics"); err != nil {
			t.Error(err)
		}
	}
	if !slices.Equal(dialled, []string{"[fd00::1]:8443", "[fd00::2]:8443"}) {
		t.Errorf("dialled %v", dialled)
	}
}
