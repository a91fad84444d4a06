package guard

import "gh-safe/internal/guard/effect"

// A write that seems to have failed may have landed. Only its output tells.
func suppressedOutput() rule {
	return rule{
		name:   SuppressedOutput,
		denies: "gh gist create notes.md >/dev/null",
		allows: "gh gist list >/dev/null || true",
		check: func(_ *scene, e effect.Effect) *Denial {
			w, ok := e.(effect.Write)
			if !ok || w.Run == nil {
				return nil
			}
			const keep = "run it with its output and errors visible; to shorten them, end it with: 2>&1 | tail"
			var d *Denial
			switch {
			case w.Silencer != "":
				d = deny("%s is a write, and %s discards GitHub's answer", w.Command, w.Silencer).hint("run it without " + w.Silencer)
			case w.Run.OutputDiscarded():
				d = deny("%s is a write, and its output is discarded", w.Command).hint(keep)
			case w.Run.ErrorsDiscarded():
				d = deny("%s is a write, and its errors are discarded", w.Command).hint(keep)
			case w.Run.FailureExcused():
				d = deny("%s is a write, and an || branch hides its failure", w.Command)
			default:
				return nil
			}
			if w.Run.FailureExcused() {
				d.hint("drop the || branch, or make it fail: || { echo 'what failed' >&2; exit 1; }")
			}
			return d.hint("a write that seems to have failed may have landed, so look before you retry; gh safe comment, reply and resolve are safe to run again")
		},
	}
}
