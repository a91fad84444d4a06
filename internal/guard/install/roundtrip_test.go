package install

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
)

// A settingsWriter draws settings in every layout that an agent can read.
type settingsWriter struct {
	t     *rapid.T
	agent agent.Agent
}

func (w settingsWriter) pick(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(w.t, "piece")
}

func (w settingsWriter) gap() string {
	pieces := []string{" ", "\n", "\r\n", "\n    ", "\t", "\r"}
	if w.agent.Comments {
		pieces = append(pieces, "// a,]\n", "// b \r\n", "/* c */", "/* d\n // e */")
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 2).Draw(w.t, "gap"), "")
}

func (w settingsWriter) container(brackets string, item func() string) string {
	var list []string
	for range rapid.IntRange(0, 3).Draw(w.t, "items") {
		list = append(list, w.gap()+item()+w.gap())
	}
	if len(list) == 0 || w.agent.Comments && rapid.Bool().Draw(w.t, "trailing comma") {
		list = append(list, w.gap())
	}
	return brackets[:1] + strings.Join(list, ",") + brackets[1:]
}

func (w settingsWriter) object(key string, value func() string) string {
	return w.container("{}", func() string {
		name, v := w.pick(key, key, "version", "other"), w.other()
		if name == key {
			v = value()
		}
		return `"` + name + `"` + w.gap() + ":" + w.gap() + v
	})
}

func (w settingsWriter) other() string {
	return w.pick("1.50", "null", `"é\u00e9 && // <"`, "{ }", "[]", `{"command": "mine"}`, `{"hooks": []}`, `{"hooks": [{"command": "x guard hook "}]}`)
}

func (w settingsWriter) file() string {
	if rapid.IntRange(0, 9).Draw(w.t, "blank") == 9 {
		return w.pick("", "\n", " \r\n")
	}
	entries := func() string { return w.container("[]", w.other) }
	return w.gap() + w.object("hooks", func() string { return w.object(w.agent.Event, entries) }) + w.gap()
}

// saved returns a file in some encoding, or now and then no file.
func saved(t *rapid.T, text string) content {
	if rapid.IntRange(0, 9).Draw(t, "missing") == 9 {
		return content{}
	}
	return content{true, rapid.SampledFrom([]string{"", "", bomUTF8, bomUTF16LE, bomUTF16BE}).Draw(t, "bom"), text}
}

func TestUninstallGivesBackTheBytes(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		name := rapid.SampledFrom(agent.Names()).Draw(t, "agent")
		a, h := agent.Named(name)[0], newHome(outer, nil)
		files := a.Files(h.Machine)
		notes := rapid.SliceOf(rapid.SampledFrom([]string{"\n", "\r\n", "\r", " ", "# Mine", "é😀", "```", "<!-- x -->"})).Draw(t, "notes")
		for i, path := range append([]string{files.Settings}, files.Instructions...) {
			c := saved(t, strings.Join(notes, ""))
			if i == 0 && a.Script != nil {
				c = saved(t, "")
			} else if i == 0 {
				c = saved(t, settingsWriter{t, a}.file())
			}
			if data, _ := c.encode(); c.exists {
				h.write(strings.TrimPrefix(path, h.Machine.Home), data)
			}
		}
		same := func(when string, want tree) {
			got := h.tree()
			for name := range got {
				if content, ok := want[name]; !ok || got[name] != content {
					t.Fatalf("%s, %s is %q, want %q", when, name, got[name], content)
				}
			}
			if len(got) != len(want) {
				t.Fatalf("%s, a file is missing: %v", when, got)
			}
		}
		run := func(p *Plan, err error) {
			if err != nil {
				t.Fatal(err)
			}
			h.must(p.Apply())
		}

		before := h.tree()
		run(h.Install([]agent.Agent{a}))
		if hooks, err := h.registered(a); len(hooks) != 1 || err != nil {
			t.Fatalf("registered %v, %v", hooks, err)
		}
		installed := h.tree()
		run(h.Install([]agent.Agent{a}))
		same("after a second run", installed)

		h.Program = "/new/gh-safe"
		run(h.Install([]agent.Agent{a}, guard.Bypass))
		run(h.Uninstall([]agent.Agent{a}))
		same("after uninstalling", before)
	})
}

func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"", "{}", `{"hooks":{"preToolUse":[/**/]},}`, "{\r\n\t\"a\": 1 // b\r\n} // c", `{"hooks":{},"hooks":{"stop":[]}}`} {
		f.Add(seed)
	}
	a, hook := agent.Named(agent.Cursor)[0], agent.Hook{Program: "/bin/gh-safe"}
	f.Fuzz(func(t *testing.T, text string) {
		original := content{exists: true, text: text}
		settings := &file{content: original}
		if outcome, _ := register(settings, a, hook, a.Entry(hook)); outcome != Added {
			return
		}
		// Another parser must find the hook too.
		var seen struct {
			Hooks map[string]json.RawMessage `json:"hooks"`
		}
		plain, _ := hujson.Standardize([]byte(settings.text + "\n"))
		if _ = json.Unmarshal(plain, &seen); !json.Valid(plain) || !strings.Contains(string(seen.Hooks[a.Event]), hook.Program) {
			t.Fatalf("no hook in %q", settings.text)
		}
		if _, err := unregister(settings, &file{content: original}, a, hook); err != nil || settings.content != original {
			t.Fatalf("got back %q, %v", settings.text, err)
		}
	})
}

func FuzzInstructions(f *testing.F) {
	for _, seed := range []string{"", "a", "a\r", "a\r\nb\n", "\n\n", "caf\xe9", " " + beginMarker} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		original := content{exists: true, text: text}
		notes := &file{content: original}
		if outcome, _ := addBlock(notes); outcome != Added {
			return
		}
		if _, err := removeBlock(notes); err != nil || notes.content != original {
			t.Fatalf("got back %q, %v", notes.text, err)
		}
	})
}
