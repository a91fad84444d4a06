package origin_test

import (
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/git"
	"gh-safe/origin"
)

func withSettings(runner git.Runner, settings string) *origin.Checkout {
	var config git.Config
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		config = append(config, git.Setting{Key: key, Value: value})
	}
	return origin.New(runner, config)
}

func TestPushRemote(t *testing.T) {
	for _, c := range []struct {
		settings, want string
		asks           bool
	}{
		{"", "origin", false},
		{"branch.fix.remote=origin", "origin", false},
		{"branch.main.remote=upstream", "origin", true},
		{"branch.fix.remote=upstream", "upstream", true},
		{"branch.fix.remote=upstream remote.pushdefault=mine", "mine", false},
		{"branch.fix.pushremote=theirs remote.pushdefault=mine", "theirs", true},
	} {
		var asked bool
		got := withSettings(git.Runner{}, c.settings).PushRemote(func() string { asked = true; return "fix" })
		if got != c.want || asked != c.asks {
			t.Errorf("%s: got %s and asked %t, want %s and %t", c.settings, got, asked, c.want, c.asks)
		}
	}
}

func TestDefaultBranches(t *testing.T) {
	runner := git.Runner{Dir: t.TempDir()}
	for _, step := range []string{"init", "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/2"} {
		if _, err := runner.Output(t.Context(), strings.Fields(step)...); err != nil {
			t.Fatal(err)
		}
	}
	for remote, want := range map[string][]string{"origin": {"release/2"}, "other": {"main", "master"}} {
		if got := withSettings(runner, "").DefaultBranches(t.Context(), remote); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", remote, got, want)
		}
	}
}

func TestMayReach(t *testing.T) {
	t.Setenv(origin.GrantVariable, "")
	checkout := withSettings(git.Runner{}, "remote.origin.url=https://github.com/acme/widgets gh-safe.allow=friend/lib")
	for name, want := range map[string]bool{"acme/": true, "Friend/": true, "stranger/": false, "/lib": true, "/jobs": false} {
		owner, repo, _ := strings.Cut(name, "/")
		if got := checkout.MayReach(origin.Item{Repo: origin.Repo{Host: "github.com", Owner: owner, Name: repo}}); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
