// Package browsertest tests the site in Chromium.
// It is a module of its own, which keeps the browser's driver out of the program's go.mod.
package browsertest
