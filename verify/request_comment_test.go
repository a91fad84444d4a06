package verify_test

import (
	"testing"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/testing/fakehub"
)

func TestABotIsAskedOnceForEachHead(t *testing.T) {
	codexSays := func(body string) func(*fixture) {
		return func(f *fixture) { f.pull.AddComment(body, fakehub.By("chatgpt-codex-connector[bot]")) }
	}
	for name, tt := range map[string]struct {
		between func(*fixture)
		flag    string
		want    int
	}{
		"nothing":        {func(*fixture) {}, "", 1},
		"a long silence": {func(*fixture) { time.Sleep(48 * time.Hour) }, "", 1},
		"a clean pass":   {codexSays("Codex Review: Didn't find any major issues."), "", 1},
		"a decline":      {codexSays("You have reached your Codex usage limits for code reviews."), "", 2},
		"a push":         {(*fixture).push, "", 2},
		"--again":        {func(*fixture) {}, " --again", 2},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				ask := func(flag string) {
					if r := f.exec(t.Context(), "request-review 7 --reviewer @codex"+flag, ""); r.code != exit.OK {
						t.Fatalf("exit %d: %s", r.code, r.stderr)
					}
				}
				ask("")
				tt.between(f)
				ask(tt.flag)
				ask("")
				if writes := f.hub.Writes(); len(writes) != tt.want || writes[len(writes)-1].Body != "@codex review" {
					t.Errorf("%v, want %d", writes, tt.want)
				}
			})
		})
	}
}
