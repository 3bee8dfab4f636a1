// Package version says which build of Precept this is.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker: -X github.com/precept-gql/precept/internal/version.release=1.2.3
var release string

// String returns the version without a leading v: the release's, else the one that Go
// recorded from the module or from Git, else "devel".
func String() string {
	info, _ := debug.ReadBuildInfo()
	return choose(release, info)
}

func choose(release string, info *debug.BuildInfo) string {
	switch {
	case release != "":
		return strings.TrimPrefix(release, "v")
	case info != nil && strings.HasPrefix(info.Main.Version, "v"):
		return info.Main.Version[1:]
	}
	return "devel"
}
