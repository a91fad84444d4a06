package origin_test

import (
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

func TestADefaultBranchIsNoUpstream(t *testing.T) {
	runner := git.Runner{Dir: t.TempDir()}
	for _, step := range []string{"init", "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/2"} {
		if _, err := runner.Output(t.Context(), strings.Fields(step)...); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ remote, tracks, want string }{
		{"origin", "release/2", ""}, {"origin", "main", "main"}, {"other", "master", ""}, {"other", "release/2", "release/2"},
	} {
		checkout := withSettings(runner, "branch.fix.remote="+c.remote+" branch.fix.merge=refs/heads/"+c.tracks)
		if got := checkout.Branch(t.Context(), "fix").Upstream; got != c.want {
			t.Errorf("%s/%s: got the upstream %q, want %q", c.remote, c.tracks, got, c.want)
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
