package cmd_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gh-safe/internal/testing/fakehub/world"
)

// BenchmarkPatch times the two commands on a repository of 50,000 files, in turn
// with the plain git commands that make the same file and push the same commit.
// Those check nothing and open no pull request.
//
//	go test ./cmd -run '^$' -bench Patch -benchtime 10x
func BenchmarkPatch(b *testing.B) {
	w := world.Enter(b)
	b.Setenv("OUT", b.TempDir())
	b.Setenv("GH_SAFE_ALLOW", "acme/widgets")
	var history strings.Builder
	history.WriteString("commit refs/heads/main\ncommitter A <a@example.com> 1700000000 +0000\ndata 0\n")
	for i := range 50_000 {
		content := strings.Repeat(fmt.Sprintln("line of file", i), 40)
		fmt.Fprintf(&history, "M 100644 inline src/%d/%d.txt\ndata %d\n%s\n", i/100, i, len(content), content)
	}
	if err := os.WriteFile(filepath.Join(os.Getenv("OUT"), "history"), []byte(history.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	b.Setenv("REMOTE", w.Repo.GitDir)
	timeScript(b, `git --git-dir "$REMOTE" fast-import --quiet --force <"$OUT/history"
		git fetch -q && git checkout -q --detach origin/main
		sleep 1 && git update-index --refresh
		for i in $(seq 10 59); do echo more >>src/$i/${i}00.txt; echo new >src/$i/new.txt; done
		gh-safe patch create --output "$OUT/change.patch"`)

	const fetch = `git init -q --bare && git fetch -q --depth 1 git@github.com:acme/widgets.git main && BASE=$(git rev-parse FETCH_HEAD)`
	const build = `
		export GIT_INDEX_FILE="$OUT/index$N"
		git read-tree $BASE && git apply --cached "$OUT/change.patch"
		git push -q git@github.com:acme/widgets.git $(git commit-tree -p $BASE -m $N $(git write-tree)):refs/heads/plain/$N`
	for _, c := range []struct{ name, ours, plain string }{
		{"create", `gh-safe patch create --output "$OUT/ours.patch"`, `
			export GIT_INDEX_FILE="$OUT/index" && cp -p .git/index "$GIT_INDEX_FILE" && git add -A
			git diff-tree -r -p --binary --full-index HEAD $(git write-tree) >"$OUT/plain.patch"`},
		{"apply in a clone", `gh-safe patch apply "$OUT/change.patch" --name $N`, `BASE=HEAD` + build},
		{
			"apply with no checkout", `cd "$OUT" && gh-safe patch apply change.patch --name $N -R acme/widgets`,
			`mkdir "$OUT/$N" && cd "$OUT/$N" && ` + fetch + build + "\n" + `cd .. && rm -rf $N`,
		},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ours, plain time.Duration
			for b.Loop() {
				name := fmt.Sprintf("N=%d\n", time.Now().UnixNano())
				ours += timeScript(b, name+c.ours)
				plain += timeScript(b, name+c.plain)
			}
			b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
			b.ReportMetric(float64(plain)/float64(b.N), "git-ns/op")
			b.ReportMetric(float64(ours)/float64(plain), "x-git")
		})
	}
}

func timeScript(b *testing.B, script string) time.Duration {
	b.Helper()
	began := time.Now()
	if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
	return time.Since(began)
}
