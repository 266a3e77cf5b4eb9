package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"infercard/internal/badinput"
	"infercard/internal/plan"
	"infercard/render"
)

const serveHelp = "" +
	"Preview the site on loopback. Reloading a page shows any change to the plan, results, content or theme."

func (a app) serveCommand() *cobra.Command {
	var f siteFlags
	var port int
	command := &cobra.Command{
		Use:     "serve",
		Short:   "Preview the site on loopback",
		Long:    serveHelp,
		Example: "  infercard serve --port 8080",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.serve(command, f, port) },
	}
	f.addFlags(command)
	command.Flags().StringVar(&f.out, "out", "", "the `DIR` to build the site in (default a temporary one)")
	command.Flags().IntVar(&port, "port", 1313, "the port to listen on; 0 picks a free one")
	return command
}

func (a app) serve(command *cobra.Command, f siteFlags, port int) error {
	if f.out == "" {
		temporary, err := os.MkdirTemp("", "infercard-site-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(temporary) //nolint:errcheck // a leftover temporary folder does no harm
		f.out = temporary
	}
	preview := &render.Preview{
		Plan:    cmp.Or(f.config, plan.DefaultPath),
		Options: func() (render.Options, error) { return a.siteOptions(command, f) },
	}
	if _, err := preview.Refresh(); err != nil {
		return err
	}
	return a.serveLoopback(command.Context(), port, preview)
}

// serveLoopback prints its address, and serves until ctx ends.
func (a app) serveLoopback(ctx context.Context, port int, handler http.Handler) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return badinput.Errorf("%w; pick another with --port", err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	fmt.Fprintf(a.stdout, "http://%s\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
