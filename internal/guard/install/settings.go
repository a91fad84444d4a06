package install

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
)

// A registration is a handler in a settings file that starts the guard.
type registration struct {
	agent.Registered
	entry, handler location // these are equal if the agent has no groups
	alone          bool     // no handler of the user's shares the entry
	plugin         string   // the file that holds the handler, if that is a plugin's
	edited         bool     // the script differs from what this version writes
	line           string
	skip           []guard.Rule
}

// parseSettings reads a missing or blank file as an empty object.
func parseSettings(f *file) (*document, error) {
	text := f.text
	if strings.Trim(text, space) == "" {
		text = "{}" + lineEnding(text)
	}
	d, err := parseDocument(text)
	if err != nil {
		return nil, exit.Failed.Errorf("cannot parse %s: %w", f.path, err).Hint("fix that file, then run the same command again")
	}
	return d, nil
}

// checkSettings refuses a file in which the agent would not find a hook.
func checkSettings(f *file, d *document, a agent.Agent) error {
	if !a.Comments && !d.root.IsStandard() {
		return exit.Failed.Errorf("%s has a comment or a trailing comma, so %s cannot read it", f.path, a.Title).
			Hint("make it plain JSON, then run the same command again")
	}
	for _, want := range []struct {
		at   location
		kind hujson.Kind
		name string
	}{{location{"hooks"}, '{', "an object"}, {location{"hooks", a.Event}, '[', "an array"}} {
		if v := d.find(want.at); v != nil && v.Value.Kind() != want.kind {
			return exit.Failed.Errorf("%s in %s is not %s", strings.Join(want.at, "."), f.path, want.name).
				Hint("fix or delete it, then run the same command again")
		}
	}
	return nil
}

// registrations finds the guard's handlers, whichever version wrote them.
func registrations(d *document, a agent.Agent, hook agent.Hook) []registration {
	var found []registration
	event, model := location{"hooks", a.Event}, a.Entry(hook)
	entries, _ := items(d.find(event))
	for i, entry := range entries {
		handlers := []item{entry}
		if model.IsGroup() {
			handlers, _ = items(descend(entry.value, "hooks"))
		}
		for j, handler := range handlers {
			line := stringOf(descend(handler.value, model.Handler().LineKey()))
			skip, ours := a.Recognise(line, hook)
			if !ours {
				continue
			}
			r := registration{
				Registered: agent.Registered{Entry: i, Handler: j, Matcher: stringOf(descend(entry.value, "matcher")), Fields: handler.value.Pack()},
				entry:      event.child(entry.name), handler: event.child(entry.name), alone: len(handlers) == 1,
				line: line, skip: skip,
			}
			if model.IsGroup() {
				r.handler = r.entry.child("hooks").child(handler.name)
			}
			found = append(found, r)
		}
	}
	return found
}

// register adds want to the settings, or brings the entry there up to date.
// It goes last, because Codex remembers the user's other hooks by position.
func register(f *file, a agent.Agent, hook agent.Hook, want agent.Entry) (Outcome, error) {
	d, err := parseSettings(f)
	if err != nil {
		return "", err
	}
	if err := checkSettings(f, d, a); err != nil {
		return "", err
	}
	recoded := a.PlainUTF8 && f.bom != ""
	if recoded {
		f.bom = ""
	}
	if found := registrations(d, a, hook); len(found) > 0 {
		d.removeAll(found[1:])
		// Fields that the user has tuned, such as the timeout, stay.
		d.setString(found[0].handler.child(want.Handler().LineKey()), want.Handler().Line())
		if found[0].alone {
			d.setString(found[0].entry.child("matcher"), want.Matcher)
		}
		if f.update(d.text) == Unchanged && !recoded {
			return Unchanged, nil
		}
		return Updated, nil
	}

	hooks, event := location{"hooks"}, location{"hooks", a.Event}
	if d.find(hooks) == nil {
		if version := (location{"version"}); a.Versioned && d.find(version) == nil {
			d.set(version, hujson.Int(1))
		}
		d.set(hooks, []byte("{}"))
	}
	if d.find(event) == nil {
		d.set(event, []byte("[]"))
	}
	d.add(event, "", marshal(want))
	f.update(d.text)
	return Added, nil
}

// unregister removes the guard's handlers, and whatever is then empty and was
// not in the backup. With no backup, the file was ours from the start.
func unregister(f, backup *file, a agent.Agent, hook agent.Hook) (Outcome, error) {
	d, err := parseSettings(f)
	if err != nil {
		return "", err
	}
	found := registrations(d, a, hook)
	if len(found) == 0 {
		return Unchanged, nil
	}
	d.removeAll(found)

	original, err := parseSettings(backup)
	if err != nil {
		original, _ = parseDocument("{}") // a damaged backup must not keep the guard in
	}
	hooks, version := location{"hooks"}, location{"version"}
	d.tidy(hooks.child(a.Event), original)
	d.tidy(hooks, original)
	if a.Versioned && d.find(hooks) == nil && d.find(version) != nil && original.find(version) == nil {
		d.remove(version)
	}
	d.tidy(location{}, original)

	switch {
	case isEmpty(&d.root) && d.root.IsStandard() && strings.Trim(backup.text, space) == "":
		f.content = backup.content // blank, or no file at all
	case a.PlainUTF8 && d.text == backup.text:
		f.content = backup.content // in the encoding that it had
	default:
		f.update(d.text)
	}
	return Removed, nil
}

func (d *document) removeAll(found []registration) {
	for _, r := range slices.Backward(found) { // so that the others keep their index
		d.remove(r.handler)
		if !slices.Equal(r.entry, r.handler) && isEmpty(d.find(r.handler.parent())) {
			d.remove(r.entry)
		}
	}
}

// tidy makes an empty container what it was in the original: absent, or spelt
// as the user had it.
func (d *document) tidy(at location, original *document) {
	was := original.find(at)
	switch {
	case !isEmpty(d.find(at)):
	case was == nil:
		d.remove(at)
	case isEmpty(was) && was.Value.Kind() == d.find(at).Value.Kind():
		d.set(at, []byte(original.text[was.StartOffset:was.EndOffset]))
	}
}

// marshal returns JSON on one line, with && and > left readable.
func marshal(entry agent.Entry) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(entry) // an entry is strings and numbers
	return bytes.TrimSpace(b.Bytes())
}
