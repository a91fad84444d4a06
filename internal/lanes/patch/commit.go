package patch

// A commit says in its last lines which change it is, so that running apply
// again needs no record but the branch itself.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/markdown"
	"gh-safe/internal/text"
)

const (
	changeTrailer = "Gh-Safe-Change: "
	sealTrailer   = "Gh-Safe-Seal: "

	// HistoryDepth is how many of a branch's commits are searched for a change.
	HistoryDepth = 50
)

// A Route is the branch that a change is meant for, and the branch that its
// commit goes to. They are the same for a push to a pull request.
type Route struct{ Target, Branch string }

func (r Route) trailer(c *Change) string { return changeTrailer + c.Digest + " " + r.Target }

// Commit commits tree on top of parent.
func (r *ScratchRepo) Commit(ctx context.Context, c *Change, route Route, tree, parent string) (string, error) {
	message := c.Headline() + "\n\n"
	if c.Body != "" {
		message += markdown.DefusePlain(markdown.Truncate(text.Printable(c.Body), maxDescription)) + "\n\n"
	}
	message += route.trailer(c) + "\n"
	if route.Branch != route.Target {
		message += seal(route.Branch, tree, parent, message)
	}
	var commit strings.Builder
	err := r.Pipe(ctx, strings.NewReader(message), &commit, "commit-tree", "-p", parent, tree)
	return strings.TrimSpace(commit.String()), err
}

// seal stops matching when the commit is amended, rebased or copied to another
// branch. It tells our commits from other people's work; it is no signature.
func seal(branch, tree, parent, message string) string {
	return fmt.Sprintf("%s%.8x\n", sealTrailer, sha256.Sum256(fmt.Appendln(nil, branch, tree, parent, message)))
}

// A History is what a branch's latest commits say about a change.
type History struct {
	HasChange   bool // one of them is this change, for this target
	Replaceable bool // the branch is as apply left it, so nobody's work is on it
}

// History reads the branch of route, whose tip the scratch repository must have.
func (r *ScratchRepo) History(ctx context.Context, c *Change, route Route, tip string) (History, error) {
	out, err := r.Output(ctx, "rev-list", "--first-parent", fmt.Sprint("--max-count=", HistoryDepth), tip, "--")
	if err != nil {
		return History{}, err
	}
	// Unlike a log, the object names its parent in a shallow repository too.
	commits, err := r.contents(ctx, strings.Fields(out))
	if err != nil {
		return History{}, err
	}
	var h History
	for id := range strings.FieldsSeq(out) {
		header, message, _ := strings.Cut(commits[id], "\n\n")
		trailers := message[strings.LastIndex(message, "\n\n")+1:]
		h.HasChange = h.HasChange || slices.Contains(strings.Split(trailers, "\n"), route.trailer(c))

		var tree, parent string
		_, _ = fmt.Sscanf(header, "tree %s\nparent %s", &tree, &parent) // a root commit has no seal
		if at := strings.LastIndex(message, sealTrailer); at >= 0 && message[at:] == seal(route.Branch, tree, parent, message[:at]) {
			h.Replaceable = id == tip
			break // what lies under our commit is the target's
		}
	}
	return h, nil
}
