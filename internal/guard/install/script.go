package install

// An agent that has plugins in place of hooks gets a script. Unlike a settings
// file, that file is wholly ours.

import (
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard/agent"
)

func writeScript(f *file, a agent.Agent, hook agent.Hook) (Outcome, error) {
	_, ours := a.ScriptHook(f.text)
	if !ours && strings.Trim(f.text, space) != "" {
		return "", exit.Failed.Errorf("%s is not the plugin that gh safe writes", f.path).Hint("rename that file, then run the same command again")
	}
	f.bom = ""
	if outcome := f.update(a.Script(hook)); ours {
		return outcome, nil
	}
	return Added, nil
}

func removeScript(f, backup *file, a agent.Agent) Outcome {
	if _, ours := a.ScriptHook(f.text); !ours {
		return Unchanged
	}
	f.content = backup.content // blank, or no file at all
	return Removed
}

// scriptRegistrations returns the hook in a script, or nothing if it is not ours.
func scriptRegistrations(f *file, a agent.Agent, windows bool) []registration {
	hook, ours := a.ScriptHook(f.text)
	if !ours {
		return nil
	}
	edited := strings.TrimSpace(strings.ReplaceAll(f.text, "\r\n", "\n")) != strings.TrimSpace(a.Script(hook))
	hook.Windows = windows
	return []registration{{line: hook.Line(a.Name), skip: hook.Skip, edited: edited}}
}
