package writelog

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"gh-safe/internal/secret"
)

// emptyLog gives the test a log of its own, and returns its directory.
func emptyLog(t testing.TB) string {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("GH_SAFE_LOG", "")
	dir, err := Dir()
	must(t, err)
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, filter Filter) Result {
	t.Helper()
	result, err := Read(filter)
	must(t, err)
	return result
}

func actions(entries []Entry) string {
	var names []string
	for _, e := range entries {
		names = append(names, e.Action)
	}
	return strings.Join(names, " ")
}

// The line is format 1 as it was first released. Every later version must read it.
func TestFormatOne(t *testing.T) {
	const stored = `{"version":1,"time":"2026-03-01T09:30:00.25Z","source":"command","agent":"claude","directory":"/src/widgets",` +
		`"repository":"acme/widgets","action":"reply","outcome":"confirmed","url":"https://github.com/acme/widgets/pull/7#discussion_r1",` +
		`"reason":"","text":"a < b\nFixed."}` + "\n"
	want := Entry{
		Time: time.Date(2026, 3, 1, 9, 30, 0, 250e6, time.UTC), Source: Command, Agent: "claude", Directory: "/src/widgets",
		Repository: "acme/widgets", Action: "reply", Outcome: Confirmed, URL: "https://github.com/acme/widgets/pull/7#discussion_r1",
		Text: "a < b\nFixed.",
	}
	dir := emptyLog(t)
	must(t, Append(want))
	path := filepath.Join(dir, "00000001.jsonl")
	data, err := os.ReadFile(path)
	must(t, err)
	// Later fields come after the first ones.
	if !strings.HasPrefix(string(data), strings.TrimSuffix(stored, "}\n")) || !strings.HasPrefix(stored, linePrefix) {
		t.Errorf("stored %s", data)
	}
	must(t, os.WriteFile(path, append(data, stored...), 0o600))
	if diff := cmp.Diff([]Entry{want, want}, read(t, Filter{}).Entries); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheUserCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := emptyLog(t)
	must(t, Append(Entry{}))
	for _, path := range []string{dir, filepath.Join(dir, fileName(1))} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestOffWritesNothing(t *testing.T) {
	dir := emptyLog(t)
	t.Setenv("GH_SAFE_LOG", "off")
	must(t, Append(Entry{}))
	if _, err := os.Stat(dir); err == nil {
		t.Error("the log's directory was made")
	}
}

func TestFilter(t *testing.T) {
	emptyLog(t)
	now := time.Now()
	for _, e := range []Entry{
		{Action: "old", Time: now.Add(-2 * time.Hour), Repository: "acme/widgets"},
		{Action: "last", Time: now, Repository: "ghe.example/Acme/Widgets"},
		{Action: "denied", Time: now.Add(-time.Minute), Repository: "stranger/jobs", Outcome: Refused},
	} {
		must(t, Append(e))
	}
	for want, filter := range map[string]Filter{
		"old denied last": {},
		"denied last":     {Since: now.Add(-time.Hour)},
		"old last":        {Repository: "acme/widgets"},
		"denied":          {OnlyRefused: true},
	} {
		if got := actions(read(t, filter).Entries); got != want {
			t.Errorf("%+v chose %q, want %q", filter, got, want)
		}
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	path := filepath.Join(emptyLog(t), fileName(1))
	must(t, Append(Entry{Action: "first"}))
	whole, err := os.ReadFile(path)
	must(t, err)
	for length := 1; length < len(whole)-1; length++ {
		must(t, os.WriteFile(path, []byte(string(whole)+string(whole[:length])), 0o600))
		if got := read(t, Filter{}); actions(got.Entries) != "first" || got.Damaged != 1 {
			t.Fatalf("torn after %d bytes: %+v", length, got)
		}
		must(t, Append(Entry{Action: "next"}))
		if got := actions(read(t, Filter{}).Entries); got != "first next" {
			t.Fatalf("torn after %d bytes, then appended to: %q", length, got)
		}
	}
}

func TestALaterFormatIsCountedNotMisread(t *testing.T) {
	dir := emptyLog(t)
	must(t, os.MkdirAll(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, fileName(1)), []byte(`{"version":2,"text":["a"]}`+"\n"), 0o600))
	if got := read(t, Filter{}); got.NewerFormat != 1 || len(got.Entries) != 0 {
		t.Errorf("got %+v", got)
	}
}

// Every Append opens the file for itself, so goroutines race as processes do.
func TestWritersLoseNothingWhileFilesFillUp(t *testing.T) {
	emptyLog(t)
	const writers, each = 8, 200
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for i := range each {
				if err := Append(Entry{Source: Command, Action: fmt.Sprint(w, "-", i), Text: strings.Repeat("x", maxText)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	result, seen := read(t, Filter{}), map[string]bool{}
	for _, e := range result.Entries {
		seen[e.Action] = true
	}
	if len(seen) != writers*each || len(result.Entries) != writers*each || result.Damaged != 0 {
		t.Errorf("%d entries, %d different, %d damaged", len(result.Entries), len(seen), result.Damaged)
	}
}

func TestTheOldestEntriesMakeRoom(t *testing.T) {
	dir := emptyLog(t)
	const count = 2 * fileCount * fileSize / maxOnlyCopy
	old := strings.Repeat("x", maxOnlyCopy)
	for i := range count {
		must(t, Append(Entry{Action: fmt.Sprint(i), Text: old, OnlyCopy: true}))
	}
	numbers, err := fileNumbers(dir)
	must(t, err)
	entries := read(t, Filter{}).Entries
	if last := entries[len(entries)-1]; len(numbers) != fileCount || len(entries) > count/2 || last.Action != fmt.Sprint(count-1) || last.Text != old {
		t.Errorf("%d files hold %d entries, and the last is %s with %d bytes", len(numbers), len(entries), last.Action, len(last.Text))
	}
}

func TestNoSecretIsStored(t *testing.T) {
	const value = "correct4horse4battery4staple"
	token := "ghp_" + strings.Repeat("a1B2", 9)
	for _, c := range []struct{ name, text, secret string }{
		{"a variable", "it is in-the-environment-1", "in-the-environment-1"},
		{"other line endings", "line-one-1\r\nline-two-2", "line-two-2"},
		{"a secret that was passed", "it is from-the-keyring-1", "from-the-keyring-1"},
		{"a token", "see " + token, token},
		{"a private key", "-----BEGIN RSA " + "PRIVATE KEY-----\n" + value, value},
		{"a URL", "git push https://me:" + value + "@github.com/acme/widgets", value},
		{"a header", "curl -H 'Authorization: Bearer " + value + "'", value},
		{"curl's user", "curl -u me:" + value + " https://api.github.com", value},
		{"an assignment", "MY_TOKEN=" + value + " gh pr close 7", value},
		{"a field", "gh api repos/a/b/hooks -f 'config[secret]=" + value + "'", value},
		{"JSON", `{"secret": "` + value + `"}`, value},
		{"gh secret set", "echo " + value + " | gh secret  set NAME", value},
		{"gh secret set, far on", "echo " + value + strings.Repeat(" ", 2*maxText) + "| gh secret set NAME", value},
		{"after others that shrink", strings.Repeat("in-the-environment-1", maxText), "in-the"},
		{"across the cut", strings.Repeat("x", maxText-14) + "in-the-environment-1", "in-the-env"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := emptyLog(t)
			t.Setenv("DEPLOY_TOKEN", "in-the-environment-1")
			t.Setenv("DEPLOY_KEY", "line-one-1\nline-two-2")
			entry := Entry{Source: Guard, Text: c.text, Reason: token, URL: token, Action: token}
			must(t, Append(entry, secret.Secret{Value: "from-the-keyring-1"}))
			data, err := os.ReadFile(filepath.Join(dir, fileName(1)))
			must(t, err)
			if strings.Contains(string(data), c.secret) || strings.Contains(string(data), token) {
				t.Errorf("stored %s", data)
			}
		})
	}
}

func TestAnyTextComesBack(t *testing.T) {
	dir := emptyLog(t)
	rapid.Check(t, func(r *rapid.T) {
		must(t, os.RemoveAll(dir))
		text := strings.ReplaceAll(rapid.String().Draw(r, "text"), "\r", "")
		must(t, Append(Entry{Source: Command, Text: text, OnlyCopy: true}))
		if got := read(t, Filter{}).Entries; len(got) != 1 || got[0].Text != text {
			r.Fatalf("got %+v", got)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(linePrefix + `2026-03-01T09:30:00Z","text":"a"}`))
	f.Fuzz(func(t *testing.T, stored []byte) {
		var r Result
		r.add(stored, Filter{Since: time.Unix(1e9, 0)})
		if counted := len(r.Entries) + r.Older + r.Damaged + r.NewerFormat; counted != min(len(stored), 1) {
			t.Errorf("one line was counted %d times", counted)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	for name, command := range map[string]string{
		"short": "gh pr comment 7 -b 'Ready for another look.'",
		"1MB":   "gh pr create -F - <<EOF\n" + strings.Repeat("Tell @you: the secret key does not pass.\n", 1<<20/41),
	} {
		b.Run(name, func(b *testing.B) {
			emptyLog(b)
			for b.Loop() {
				must(b, Append(Entry{Source: Guard, Repository: "acme/widgets", Outcome: Allowed, Text: command}))
			}
		})
	}
}

func TestAnEditKeepsNoSecretOfEitherText(t *testing.T) {
	emptyLog(t)
	t.Setenv("DEPLOY_TOKEN", "a-secret-of-some-length")
	const leak = "Use a-secret-of-some-length."
	must(t, Append(Entry{Source: Command, Subject: leak, Text: leak, NewText: leak, OnlyCopy: true}))
	if e := read(t, Filter{}).Entries[0]; e.Subject != "Use [secret]." || e.Text != e.Subject || e.NewText != e.Subject {
		t.Errorf("stored %+v", e)
	}
}
