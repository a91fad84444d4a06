package fakehub_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestHubAndProductShareNoCode(t *testing.T) {
	for root, wantHub := range map[string]bool{"gh-safe": false, "gh-safe/internal/testing/fakehub/sandbox": true} {
		out, err := exec.Command("go", "list", "-deps", root).Output()
		if err != nil {
			t.Fatal(err)
		}
		for name := range strings.FieldsSeq(string(out)) {
			if strings.HasPrefix(name, "gh-safe") && strings.Contains(name, "/fakehub") != wantHub {
				t.Errorf("%s imports %s", root, name)
			}
		}
	}
}
