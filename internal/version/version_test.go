package version

import (
	"runtime/debug"
	"testing"
)

func TestTheLinkersVersionWinsOverTheModules(t *testing.T) {
	module := func(version string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: version}} }
	for _, c := range []struct {
		release string
		info    *debug.BuildInfo
		want    string
	}{
		{"1.2.3", module("v1.0.0"), "1.2.3"},
		{"v1.2.3", nil, "1.2.3"},
		{"", module("v1.0.0+dirty"), "1.0.0+dirty"},
		{"", module("(devel)"), "devel"},
		{"", module(""), "devel"},
		{"", nil, "devel"},
	} {
		if got := choose(c.release, c.info); got != c.want {
			t.Errorf("choose(%q, %v) = %q, want %q", c.release, c.info, got, c.want)
		}
	}
}
