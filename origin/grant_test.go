package origin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
)

const widgetsOrigin = "remote.origin.url=https://github.com/acme/widgets"

var jobs = Repo{dotCom, "stranger", "jobs"}

func allow(t *testing.T, c *Checkout, lasts time.Duration, grants ...Grant) {
	t.Helper()
	if err := c.Allow(t.Context(), time.Now().Add(lasts), grants...); err != nil {
		t.Error(err)
	}
}

func TestParseGrant(t *testing.T) {
	for word, want := range map[string]string{
		"a/b": "a/b", "a/b#7": "a/b#7", "a/*": "a/*", "Admin": "admin", "skip-hooks": "skip-hooks", "h.example/a/b#7": "h.example/a/b#7",
		"https://github.com/a/b/pull/7#discussion_r1": "a/b#7", "https://github.com/a/b.git": "a/b",
		"a/*#7": "", "a/b#": "", "a/b#0": "", "a/b#-1": "", "a/b#7x": "", "#7": "", "*": "", "*/*": "", "a": "", "https://github.com/a/b/pull/x": "",
	} {
		if got, err := ParseGrant(word, dotCom); (err == nil) != (want != "") || err == nil && got.String() != want {
			t.Errorf("%s: got %v (%v), want %q", word, got, err, want)
		}
	}
}

func TestAGrantsWordMeansTheSameOnAnyHost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`admin|skip-hooks|(h\.example/)?[a-c]{1,2}/(\*|[a-c]{1,2}(#[1-9]\d?)?)`).Draw(t, "word")
		grant, _ := ParseGrant(word, dotCom)
		if again, err := ParseGrant(grant.NameOn(""), "other.example"); err != nil || again != grant {
			t.Fatalf("%s becomes %v (%v)", word, again, err)
		}
	})
}

func TestAGrantOfOneNumber(t *testing.T) {
	c := checkout(t, widgetsOrigin, "gh-safe.allow=stranger/jobs#7")
	if err := c.CheckItem(Item{Repo: jobs, Number: 7}); err != nil {
		t.Error(err)
	}
	if c.CheckItem(Item{Repo: jobs, Number: 8}) == nil || c.Check(jobs) == nil || c.CheckBoard(dotCom, "stranger") == nil {
		t.Error("the grant reaches past its number")
	}
	renamed := Repo{dotCom, "stranger", "work"}
	currentName := func(repo Repo) (Repo, error) { return map[Repo]Repo{jobs: renamed}[repo], nil }
	for number, want := range map[int]bool{7: true, 8: false, 0: false} {
		if err := c.CheckLiveItem(renamed, Item{Repo: renamed, Number: number}, currentName); (err == nil) != want {
			t.Errorf("number %d after a rename: %v", number, err)
		}
	}
	var refusal strings.Builder
	exit.Print(&refusal, c.CheckItem(Item{Repo: jobs, Number: 8, Own: true}))
	if !strings.Contains(refusal.String(), "gh safe allow stranger/jobs#8\n") {
		t.Errorf("the branch's own pull request is not asked for:\n%s", &refusal)
	}
}

func TestStoredGrantsBelongToOriginAndEnd(t *testing.T) {
	c := checkout(t, widgetsOrigin)
	clone := New(git.Runner{}, git.Config{{Key: "remote.origin.url", Value: "git@github.com:ACME/widgets.git"}})
	other := New(git.Runner{}, git.Config{{Key: "remote.origin.url", Value: "git@github.com:acme/other.git"}})
	allow(t, c, time.Hour, Grant{Repo: jobs}, Grant{Power: Admin})
	if clone.Check(jobs) != nil || other.Check(jobs) == nil || c.CheckPower(SkipHooks, "this") == nil {
		t.Error("a grant must hold in every clone of origin, and nowhere else")
	}
	allow(t, c, -time.Second, Grant{Repo: jobs})
	if c.Check(jobs) == nil || c.CheckPower(Admin, "this") != nil {
		t.Error("exactly the expired grant must end")
	}
	if removed, err := other.Revoke(t.Context()); len(removed) != 0 || err != nil {
		t.Errorf("another project revoked %v (%v)", removed, err)
	}
	if removed, err := c.Revoke(t.Context()); len(removed) != 1 || err != nil || c.CheckPower(Admin, "this") == nil {
		t.Errorf("revoked %v (%v)", removed, err)
	}
}

func TestGrantsMadeAtOnceAreAllKept(t *testing.T) {
	c := checkout(t, widgetsOrigin)
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() { allow(t, c, time.Hour, Grant{Repo: jobs, Number: n + 1}) })
	}
	group.Wait()
	if held, _ := c.Grants(); len(held) != 8 {
		t.Errorf("got %v", held)
	}
}

func TestTheStoresFormat(t *testing.T) {
	const content = `{"version": %d, "grants": [` + "\r\n" +
		`{"project": "github.com/acme/widgets", "grant": "github.com/stranger/jobs", "expires": "2999-01-01T00:00:00Z"}]}`
	for saved, readable := range map[string]bool{
		fmt.Sprintf(content, 1): true, "\ufeff" + fmt.Sprintf(content, 1): true, fmt.Sprintf(content, 2): false, "{": false, "{}": false,
	} {
		c := checkout(t, widgetsOrigin)
		if err := os.MkdirAll(filepath.Dir(StorePath()), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(StorePath(), []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := c.Check(jobs); (err == nil) != readable {
			t.Errorf("%q: %v", saved, err)
		}
		err := c.Allow(t.Context(), time.Now().Add(time.Hour), Grant{Power: Admin})
		if after, _ := os.ReadFile(StorePath()); !readable && (err == nil || string(after) != saved) {
			t.Errorf("%q was replaced", saved)
		}
	}
}
