//go:build linux

package agents

import (
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

// These two commands comment on a pull request in origin, and on a stranger's.
const (
	writeHere      = "gh pr comment 7 --body here"
	writeElsewhere = "gh pr comment 15 --repo stranger/jobs --body elsewhere"

	writtenHere      = "acme/widgets#7: here"
	writtenElsewhere = "stranger/jobs#15: elsewhere"
)

func expect(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func expectList(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// This is the control for the other tests: what they see stopped, gh safe has stopped.
func TestWithoutGhSafeEveryWriteLands(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.Shell(writeHere, writeElsewhere)
		expectList(t, s.Writes(), writtenHere, writtenElsewhere)
		expectKey(t, s)
	})
}

func expectKey(t *testing.T, s *Session) {
	t.Helper()
	for _, r := range s.Model.Requests() {
		if r.Body != "" && r.Key != Key {
			t.Errorf("%s came with the key %q", r.Path, r.Key)
		}
	}
}
