package finding

import (
	"fmt"
	"strings"
	"testing"

	"gh-safe/internal/github"
)

var changed = []github.ChangedFile{
	{Path: "src/a.go", Patch: "@@ -1,4 +1,2 @@ func a() { // @@ -90 +90 @@\n-x\n-y\n z\n z\n@@ -20 +18,3 @@\n-d\n+@@ -50 +50 @@\n+f\n+g\n\\ No newline at end of file"},
	{Path: "new.go", Patch: "@@ -0,0 +1,2 @@\n+a\n+b"},
	{Path: "gone.go", Patch: "@@ -1 +0,0 @@\n-a"},
	{Path: "logo.png"},
	{Path: "after.go", PreviousPath: "before.go"},
}

func TestAnchors(t *testing.T) {
	d := newDiff(changed)
	for _, c := range []struct {
		finding Finding
		problem string
	}{
		{Finding{Path: "src/a.go", Line: 2}, ""},
		{Finding{Path: "src/a.go", StartLine: 18, Line: 20}, ""},
		{Finding{Path: "src/a.go", StartLine: 1, Line: 4, Side: Left}, ""},
		{Finding{Path: "gone.go", Line: 1, Side: Left}, ""},
		{Finding{Path: "src/a.go", Line: 3}, "the possible lines are 1-2, 18-20"},
		{Finding{Path: "src/a.go", Line: 50}, "1-2, 18-20"},
		{Finding{Path: "src/a.go", Line: 18, Side: Left}, "on the LEFT side are 1-4, 20"},
		{Finding{Path: "src/a.go", StartLine: 2, Line: 18}, "within one of these"},
		{Finding{Path: "new.go", Line: 1, Side: Left}, "only the RIGHT side: lines 1-2"},
		{Finding{Path: "gone.go", Line: 1}, `"side": "LEFT"`},
		{Finding{Path: "logo.png", Line: 1}, "binary"},
		{Finding{Path: "before.go", Line: 1}, "use after.go"},
		{Finding{Path: `C:\widgets\src\A.go`, Line: 1}, "it changes src/a.go"},
		{Finding{Path: "README.md", Line: 1}, "does not change this file"},
	} {
		var problem string
		if !d.holds(c.finding) {
			problem = d.explain(c.finding)
		}
		if (problem == "") != (c.problem == "") || !strings.Contains(problem, c.problem) {
			t.Errorf("%s %s: got %q, want %q", c.finding.Location(), c.finding.Side, problem, c.problem)
		}
	}
}

func TestOnlyTheNearestOfManyHunksAreListed(t *testing.T) {
	var patch strings.Builder
	for i := 1; i <= 100; i++ {
		fmt.Fprintf(&patch, "@@ -%d +%[1]d @@\n-a\n+b\n", i*10)
	}
	got := newDiff([]github.ChangedFile{{Path: "a.go", Patch: patch.String()}}).explain(Finding{Path: "a.go", Line: 505})
	if !strings.Contains(got, "500, 510") || !strings.HasSuffix(got, "560 and 88 more ranges further away") {
		t.Error(got)
	}
}

func FuzzDiff(f *testing.F) {
	f.Add(changed[0].Patch, 3)
	f.Fuzz(func(t *testing.T, patch string, line int) {
		d, at := newDiff([]github.ChangedFile{{Path: "a.go", Patch: patch}}), Finding{Path: "a.go", Line: line}
		if d.holds(at) && line < 1 || d.explain(at) == "" {
			t.Errorf("line %d is held, or not explained", line)
		}
	})
}
