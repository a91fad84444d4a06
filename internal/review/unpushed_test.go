package review

import (
	"strings"
	"testing"

	"gh-safe/internal/github"
	"gh-safe/internal/testing/fakehub/world"
	"gh-safe/origin"
)

func TestUnpushed(t *testing.T) {
	const commit = "commit --allow-empty -m more"
	for _, tt := range []struct {
		name  string
		git   []string
		owner string // of the head's repository, if that is not origin
		want  int
	}{
		{name: "nothing new"},
		{name: "two commits", git: []string{commit, commit}, want: 2},
		{name: "an amended commit", git: []string{"commit --amend -m reworded"}, want: 1},
		{name: "pushed before GitHub says so", git: []string{commit, "push"}},
		{name: "behind", git: []string{"reset --hard main"}},
		{name: "from another branch", git: []string{commit, "switch main"}, want: 1},
		{name: "no local branch", git: []string{"switch main", "branch -D feature", commit}},
		{name: "another local name", git: []string{"branch -m mine", commit}, want: 1},
		{name: "a branch that was started from it", git: []string{"switch -c next --track origin/feature", commit}},
		{name: "a stranger's branch of the same name", git: []string{commit}, owner: "stranger"},
		{name: "a contributor's branch", git: []string{"config branch.feature.remote https://github.com/contributor/widgets.git", commit}, owner: "contributor", want: 1},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := world.Enter(t)
			tip := w.Pull.Head()
			for _, command := range tt.git {
				if _, err := w.Git(strings.Fields(command)...); err != nil {
					t.Fatal(err)
				}
			}
			checkout, err := origin.Open(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			repo, _ := checkout.Origin()
			p := &github.Pull{Issue: &github.Issue{Repo: github.Repository{Repo: repo}}, Head: github.Head{Repo: repo, Branch: "feature", Tip: tip}}
			if tt.owner != "" {
				p.Head.Repo.Owner = tt.owner
			}
			if got := Unpushed(t.Context(), checkout, p); got != tt.want {
				t.Errorf("%d, want %d", got, tt.want)
			}
		})
	}
}
