package guard

import (
	"cmp"
	"strings"

	"gh-safe/internal/guard/effect"
	"gh-safe/origin"
)

// A Verdict is a judgement with the writes that it rests on. It holds no text of
// a body, so it is safe to log.
type Verdict struct {
	Denial *Denial // nil if the call may run
	Writes []Write // in order, without repeats

	// GitFailed says that git failed or was too slow to tell origin and the grants,
	// so the rule cross-origin has not judged the writes.
	GitFailed bool
}

// A Write is one write to GitHub that a call would make.
type Write struct {
	Command string      // such as "gh pr comment"
	Repo    origin.Repo // zero if it is unknown, or if the write is to the user's own account
}

// LogsItself reports whether the write is gh safe's, which keeps its own log.
func (w Write) LogsItself() bool { return strings.HasPrefix(w.Command, "gh safe ") }

func (w Write) String() string {
	if w.Repo == (origin.Repo{}) {
		return w.Command
	}
	return w.Command + " to " + w.Repo.String()
}

func writes(effects []effect.Effect) []Write {
	var all []Write
	seen := map[Write]bool{}
	add := func(w Write) {
		if !seen[w] {
			seen[w], all = true, append(all, w)
		}
	}
	for _, e := range effects {
		w, ok := e.(effect.Write)
		if ok && len(w.Targets) == 0 {
			add(Write{Command: w.Command})
		}
		for _, t := range w.Targets {
			add(Write{w.Command, origin.Repo{Host: t.Host, Owner: cmp.Or(t.Owner, "…"), Name: cmp.Or(t.Name, "…")}})
		}
	}
	return all
}
