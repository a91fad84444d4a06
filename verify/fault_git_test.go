package verify_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"gh-safe/internal/exit"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

// A gitFixture has real git, which reaches the hub over HTTP and so meets its
// faults too. Only the command runs on a fake clock.
type gitFixture struct {
	*fixture
	*world.World
	serial int
}

func newGitFixture(t *testing.T) *gitFixture {
	w := world.Enter(t)
	must(w.SetHost(world.Localhost))
	t.Setenv("GH_HOST", world.Localhost)
	proxy, err := url.Parse(w.URL)
	must(err)
	checkout, err := origin.Open(t.Context(), "")
	must(err)
	return &gitFixture{World: w, fixture: &fixture{t: t, hub: w.Hub, pull: w.Pull, checkout: checkout, transport: func() http.RoundTripper {
		// An idle connection would keep the fake clock from moving.
		return &http.Transport{Proxy: http.ProxyURL(proxy), DisableKeepAlives: true}
	}}}
}

func (f *gitFixture) git(args ...string) {
	_, err := f.Git(args...)
	must(err)
}

// applying returns a command that applies a change that has not been seen yet.
func (f *gitFixture) applying(flags string) string {
	f.serial++
	must(os.WriteFile("a.go", fmt.Appendln(nil, "//", f.serial), 0o600))
	file := text.Quote(filepath.Join(f.Home, "change.patch"))
	f.run("patch create --output "+file, exit.OK)
	return "patch apply " + file + " " + flags
}

type namedGitTrial struct {
	name  string
	setUp func(*gitFixture) trial
}

// gitTrials has the writes that need git. Other test files add theirs.
var gitTrials = []namedGitTrial{
	{"push", func(f *gitFixture) trial {
		f.git("commit", "--allow-empty", "--message=More")
		return trial{command: "push", want: []string{"push acme/widgets feature"}}
	}},
	{"apply", func(f *gitFixture) trial {
		name := fmt.Sprint("n", f.serial)
		return trial{
			command: f.applying("--name " + name),
			want:    []string{"push acme/widgets gh-safe/" + name, "create-pull acme/widgets main...gh-safe/" + name},
		}
	}},
	{"apply a new patch", func(f *gitFixture) trial {
		if f.serial == 0 {
			f.run(f.applying("--name docs"), exit.OK, confirmed, confirmed)
		}
		return trial{
			command: f.applying("--name docs"),
			want:    []string{"push acme/widgets gh-safe/docs", "update-pull acme/widgets main...gh-safe/docs"},
		}
	}},
	{"apply --push-to-pr", func(f *gitFixture) trial {
		f.git("fetch", f.Repo.GitDir, "feature:refs/remotes/origin/feature")
		f.git("reset", "--hard", "origin/feature")
		return trial{command: f.applying("--pr 7 --push-to-pr"), want: []string{"push acme/widgets feature"}}
	}},
	{"apply, signed", func(f *gitFixture) trial {
		const token = "ghs_made-up-job-token"
		must(os.Setenv("GH_TOKEN", token)) // The world puts the old one back.
		f.hub.Edit(func() { f.hub.Viewer, f.hub.Token = "github-actions[bot]", token })
		name := fmt.Sprint("n", f.serial)
		return trial{
			command: f.applying("--name " + name),
			want:    []string{"push acme/widgets gh-safe/" + name, "create-pull acme/widgets main...gh-safe/" + name},
		}
	}},
	{"apply after a failed check", func(f *gitFixture) trial {
		if f.serial == 0 {
			f.run(f.applying("--name docs"), exit.OK, confirmed, confirmed)
		}
		pull := f.Repo.Pull(8)
		f.hub.Edit(func() { pull.Draft = false })
		return trial{
			command: f.applying("--name docs --failed-check README.md"),
			want:    []string{"update-pull acme/widgets draft", "push acme/widgets gh-safe/docs", "update-pull acme/widgets main...gh-safe/docs"},
		}
	}},
}

// Each of these faults strikes every write. Reads cost too many processes for
// that, and take the kinds in turn.
func TestFaultsAtEveryRequestOfAPush(t *testing.T) {
	kinds := []fakehub.FaultKind{
		fakehub.BadGatewayBefore, fakehub.BadGatewayAfter, fakehub.DropAfter, fakehub.TruncatedAfter, fakehub.Unauthorized,
	}
	for _, tt := range gitTrials {
		t.Run(tt.name, func(t *testing.T) {
			f := newGitFixture(t)
			try := func(t *testing.T, faults ...fakehub.Fault) {
				f.hub.Heal()
				tr := tt.setUp(f)
				f.hub.ResetLogs()
				for _, fault := range faults {
					f.hub.Inject(fault)
				}
				synctest.Test(t, func(t *testing.T) {
					inside := *f.fixture
					inside.t = t
					inside.untilDone(tr)
				})
			}
			try(t)
			for i, request := range f.hub.Requests() {
				for k, kind := range kinds {
					if request.Mutation || k == i%len(kinds) {
						t.Run(fmt.Sprintf("%s/%d", kind, i+1), func(t *testing.T) {
							try(t, fakehub.Fault{Kind: kind, Nth: i + 1})
						})
					}
				}
			}
		})
	}
}
