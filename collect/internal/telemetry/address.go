package telemetry

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"infercard/internal/llm"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// A LookupFunc resolves a host's name, as net.Resolver's LookupNetIP does. Tests give their own.
type LookupFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

// An Address is one place at which a page is read.
type Address struct {
	Client *llm.Client
	// pinnedTo is set where the name stands for several addresses, and the client keeps to this one.
	pinnedTo string
	// place is equal for two names of one address, port and path.
	place string
}

// String is for messages.
func (a Address) String() string {
	if a.pinnedTo != "" {
		return a.Client.Base + "/metrics at " + a.pinnedTo
	}
	return a.Client.Base + "/metrics"
}

// Locate gives every address of each URL, in a stable order. Their clients have no key.
func Locate(ctx context.Context, bases []string, dial llm.DialFunc, lookup LookupFunc) (addresses []Address) {
	if dial == nil {
		lookup = net.DefaultResolver.LookupNetIP
	}
	for _, base := range bases {
		named, _ := url.Parse(base) // the plan has checked it
		ips := resolve(ctx, named, lookup)
		if len(ips) == 0 { // reading it will say why
			addresses = append(addresses, Address{Client: llm.NewClient(base, "", dial), place: base})
		}
		for _, ip := range ips {
			address := Address{Client: llm.NewClient(base, "", dial)}
			socket := net.JoinHostPort(ip.String(), cmp.Or(named.Port(), defaultPorts[named.Scheme]))
			address.place = socket + named.Path
			if len(ips) > 1 {
				address.pinnedTo = socket
				address.Client = llm.NewClient(base, "", pinned(dial, named.Hostname(), ip))
			}
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// resolve keeps to IPv4 where there is any, since a dual-stack name, such as localhost, has each server twice.
// It leaves a name that goes through a proxy to the proxy.
func resolve(ctx context.Context, named *url.URL, lookup LookupFunc) []netip.Addr {
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: named}); proxy != nil || lookup == nil {
		return nil
	}
	ips, _ := lookup(ctx, "ip", named.Hostname())
	for i := range ips {
		ips[i] = ips[i].Unmap()
	}
	if slices.ContainsFunc(ips, netip.Addr.Is4) {
		ips = slices.DeleteFunc(ips, netip.Addr.Is6)
	}
	slices.SortFunc(ips, netip.Addr.Compare)
	return slices.Compact(ips)
}

// pinned changes only where the connection goes, so the Host header and the TLS name stay those of the URL.
func pinned(dial llm.DialFunc, name string, ip netip.Addr) llm.DialFunc {
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if host, port, _ := net.SplitHostPort(address); strings.EqualFold(host, name) {
			address = net.JoinHostPort(ip.String(), port)
		}
		return dial(ctx, network, address)
	}
}

// SamePlaces reports whether two lookups gave the same addresses.
func SamePlaces(a, b []Address) bool {
	return slices.EqualFunc(a, b, func(x, y Address) bool { return x.place == y.place })
}
