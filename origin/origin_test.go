package origin

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
)

var widgets = Repo{"github.com", "acme", "widgets"}

// checkout takes settings as KEY=VALUE.
func checkout(t *testing.T, settings ...string) *Checkout {
	t.Setenv("GH_HOST", "")
	t.Setenv(RunVariable, "")
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	var config git.Config
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		config = append(config, git.Setting{Key: key, Value: value})
	}
	return New(git.Runner{}, config)
}

func TestOriginInEveryForm(t *testing.T) {
	for _, url := range []string{
		"https://github.com/acme/widgets",
		"https://github.com/acme/widgets.git/",
		"https://user:pass@WWW.GitHub.com:443/ACME/Widgets.git",
		"git://github.com/acme/widgets.git",
		"git@github.com:acme/widgets.git",
		"github.com:/acme/widgets",
		"org-123@github.com:acme/widgets.git",
		"ssh://git@ssh.github.com:443/acme/widgets.git",
		"git+ssh://git@github.com/acme/widgets",
	} {
		if c := checkout(t, "remote.origin.url="+url); !c.IsOrigin(widgets) {
			t.Errorf("%s gives %v", url, c.origin)
		}
	}
}

func TestInsteadOf(t *testing.T) {
	for name, settings := range map[string][]string{
		"the longest prefix wins": {"remote.origin.url=gh:widgets", "url.https://github.com/acme/.insteadof=gh:", "url.https://github.com/stranger/.insteadof=g"},
		"a mirror hides nothing":  {"remote.origin.url=https://github.com/acme/widgets", "url.https://mirror.example.com/.insteadof=https://github.com/"},
	} {
		if c := checkout(t, settings...); !c.IsOrigin(widgets) {
			t.Errorf("%s: got %v", name, c.origin)
		}
	}
}

func TestWhatIsNoOrigin(t *testing.T) {
	for _, url := range []string{"", "/srv/acme/widgets", "../acme/widgets", `C:\acme\widgets`, "file:///acme/widgets", "https://github.com/acme", "https://gitlab.com/a/b/c", "-oProxyCommand=x:a/b"} {
		if repo, ok := checkout(t, "remote.origin.url="+url, "remote.upstream.url=https://github.com/acme/widgets").Origin(); ok {
			t.Errorf("%q gives %v", url, repo)
		}
	}
}

func TestSSHAlias(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for ssh is a shell script")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ssh"), []byte("#!/bin/sh\n[ \"$2\" = work ] && echo hostname github.com\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	if c := checkout(t, "remote.origin.url=work:acme/widgets.git"); !c.IsOrigin(widgets) {
		t.Errorf("got %v", c.origin)
	}
}

func TestPushTargets(t *testing.T) {
	jobs := Repo{"github.com", "stranger", "jobs"}
	c := checkout(t, "remote.origin.url=https://github.com/acme/widgets", "remote.origin.pushurl=git@github.com:stranger/jobs",
		"remote.other.url=short:jobs", "url.git@github.com:stranger/.pushinsteadof=short:")
	for remote, want := range map[string][]Repo{"origin": {jobs}, "other": {jobs}, "https://github.com/acme/widgets": {widgets}, "../local": nil} {
		if got := c.PushTargets(remote); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", remote, got, want)
		}
	}
}

func TestGHDefault(t *testing.T) {
	remotes := []string{"remote.zed.url=https://github.com/z/z", "remote.origin.url=https://github.com/acme/widgets", "remote.heroku.url=https://git.heroku.com/a/b"}
	upstream := "remote.upstream.url=https://github.com/parent/widgets"
	for want, more := range map[string][]string{
		"acme/widgets":   {upstream, "remote.origin.gh-resolved=base"},
		"parent/widgets": {upstream},
		"any/where":      {"remote.zed.gh-resolved=any/where"},
	} {
		if got, _ := checkout(t, slices.Concat(remotes, more)...).GHDefault(); got.String() != want {
			t.Errorf("%v: got %v, want %s", more, got, want)
		}
	}
}

func TestGrants(t *testing.T) {
	c := checkout(t, "remote.origin.url=https://github.com/acme/widgets", "gh-safe.allow=kept/one", "gh-safe.allow=kept/two")
	t.Setenv(GrantVariable, " Friend/Lib,team/*\tghe.example.com/corp/*, * */* pre*/x ")
	for name, want := range map[string]bool{
		"ACME/widgets": true, "friend/lib": true, "team/any": true, "kept/one": true, "kept/two": true, "ghe.example.com/corp/x": true,
		"acme/other": false, "friend/library": false, "teams/any": false, "corp/x": false, "prefix/x": false,
		"ghe.example.com/team/any": false, "ghe.example.com/acme/widgets": false,
	} {
		repo, _ := Parse(name, dotCom)
		if err := c.Check(repo); (err == nil) != want || err != nil && exit.CodeOf(err) != exit.Refused {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheGrantThatARefusalShowsIsEnoughAndNoMore(t *testing.T) {
	c := checkout(t, "remote.origin.url=https://github.com/acme/widgets")
	t.Setenv(GrantVariable, "")
	repos := rapid.Custom(func(t *rapid.T) Repo {
		name := rapid.StringMatching(`[a-c][a-c_-]?`)
		return Repo{rapid.SampledFrom([]string{dotCom, "ghe.example.com"}).Draw(t, "host"), name.Draw(t, "owner"), name.Draw(t, "name")}
	})
	rapid.Check(t, func(t *rapid.T) {
		repo, other := repos.Draw(t, "repo"), repos.Draw(t, "other")
		refusal, _ := errors.AsType[*exit.Error](c.Check(repo))
		words := strings.Fields(refusal.Hints[1])
		granted := New(git.Runner{}, append(slices.Clone(c.Config), git.Setting{Key: GrantSetting, Value: words[len(words)-1]}))
		if granted.Check(repo) != nil || (granted.Check(other) == nil) != other.Is(repo) {
			t.Fatalf("%q is the wrong grant", refusal.Hints[1])
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a/b", "h/a/b", "git@h:a/b.git", "https://u:p@h:1/a/b/pull/7#x", "a/b.git.git"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		repo, err := Parse(s, dotCom)
		if err != nil {
			return
		}
		if again, err := Parse(repo.String(), dotCom); err != nil || again != repo {
			t.Errorf("%q gives %v, which gives %v (%v)", s, repo, again, err)
		}
	})
}
