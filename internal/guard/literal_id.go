package guard

import "gh-safe/internal/guard/effect"

// Node ids are global, so a made-up one can name something of a stranger's.
func literalID() rule {
	const resolve = `gh api graphql -f query='mutation($t:ID!){resolveReviewThread(input:{threadId:$t}){thread{id}}}' -F t=`
	return rule{
		name:   LiteralID,
		denies: resolve + "PRRT_kwDOExample0000",
		allows: resolve + `"$(gh api graphql -f query="$THREADS" --jq .id)"`,
		check: func(_ *scene, e effect.Effect) *Denial {
			w, ok := e.(effect.Write)
			if !ok || len(w.IDs) == 0 {
				return nil
			}
			return deny("%s is given the typed id %s; ids are global, so a wrong one writes to someone else's repository", w.Command, w.IDs[0]).hint(
				"for a review thread, run gh safe threads, then: gh safe reply --thread HANDLE -b TEXT --resolve (or gh safe resolve, or gh safe request-review)",
				`for anything else, name the repository in the path, or capture the id in the same command: ID=$(gh pr view NUMBER --json id --jq .id), then -F id="$ID"`)
		},
	}
}
