package joblog

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const stamp = "2027-01-04T10:00:00.0000000Z "

func excerptOf(lines ...string) string {
	var e Excerpt
	fmt.Fprint(&e, "\ufeff"+stamp+strings.Join(lines, "\r\n"+stamp))
	return e.String()
}

func noise(line string, n int) string {
	return strings.TrimSuffix(strings.Repeat(line+"\n"+stamp, n), "\n"+stamp)
}

func TestExcerpt(t *testing.T) {
	const exit = "##[error]Process completed with exit code 1."
	for _, tt := range []struct {
		name         string
		log          []string
		want, unwant string
	}{
		{"far from the end", []string{noise("ok", 500), "a_test.go:9: got 2", "--- FAIL: TestA", noise("ok", 500), exit}, "got 2\n--- FAIL: TestA", stamp},
		{"after logged errors", []string{noise("ERROR retrying", 500), "FAILED test_a.py", noise("ok", 500), exit}, "FAILED test_a.py", "\r"},
		{"a compiler", []string{"a.ts(3,1): error TS2322: no", noise("ok", 500), exit}, "TS2322", "##["},
		{"no known sign", []string{noise("ok", 500), "go.mod is not tidy", exit, "Post job cleanup.", noise("cleaning", 50)}, "not tidy\nerror: Process", "cleaning"},
		{"a step that passed", []string{"##[group]Run a", "##[endgroup]", "FAIL is expected", "##[group]Run b", "TOKEN: x", "##[endgroup]", "no", exit}, "Run b\n… 2 lines\nno", "expected"},
		{"two steps", []string{"##[group]Run a", "##[endgroup]", "first", exit, "##[group]Run b", "##[endgroup]", "second", exit}, "first\nerror", "\x1b"},
		{"cut off", []string{noise("ok", 500), "last words"}, "ok\nlast words", "…"},
		{"control characters", []string{"\x1b[31mFAIL\x1b[0m \x1b]0;title\a\xff", exit}, "FAIL \\u001b", "\x1b"},
	} {
		if got := excerptOf(tt.log...); !strings.Contains(got, tt.want) || strings.Contains(got, tt.unwant) || len(got) > 2000 {
			t.Errorf("%s:\n%s", tt.name, got)
		}
	}
}

func TestHowTheLogArrivesMakesNoDifference(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\n", "ok", "FAIL ", "error: ", "##[error]", "##[group]Run ", "##[endgroup]", stamp, strings.Repeat("x", 300)})
	rapid.Check(t, func(t *rapid.T) {
		log := strings.Join(rapid.SliceOfN(pieces, 0, 200).Draw(t, "log"), "")
		at := rapid.IntRange(0, len(log)).Draw(t, "split")
		var whole, split Excerpt
		fmt.Fprint(&whole, log)
		fmt.Fprint(&split, log[:at])
		fmt.Fprint(&split, log[at:])
		if a, b := whole.String(), split.String(); a != b {
			t.Fatalf("%q and %q", a, b)
		}
	})
}

func TestAHugeLogTakesLittleMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc) //nolint:gosec // far below the limit
	}
	for _, line := range []string{stamp + "--- FAIL: TestA\n", stamp + "##[error]a.go:1: unused\n", "one endless line "} {
		chunk := strings.Repeat(line, 1<<20/len(line))
		var e Excerpt
		before := heap()
		for range 10 {
			_, _ = io.WriteString(&e, chunk)
		}
		if grown := heap() - before; grown > 1<<20 || len(e.String()) > 8000 {
			t.Errorf("%q: %d bytes are held", line, grown)
		}
	}
}
