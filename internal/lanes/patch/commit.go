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

// A NewCommit is a change as one commit that is yet to be made.
type NewCommit struct{ Tree, Parent, Message string }

// NewCommit describes the commit that has tree on top of parent.
func (c *Change) NewCommit(route Route, tree, parent string) NewCommit {
	message := c.Headline() + "\n\n"
	if c.Body != "" {
		message += markdown.DefusePlain(markdown.Truncate(text.Printable(c.Body), maxDescription)) + "\n\n"
	}
	message += route.trailer(c) + "\n"
	if route.Branch != route.Target {
		message += seal(route.Branch, tree, parent, message)
	}
	return NewCommit{tree, parent, message}
}

// A File is what a change leaves at one path.
type File struct {
	Path    string
	Mode    string // as git writes it; of the old file if IsDeleted
	ID      string
	Content string

	IsDeleted bool
	IsKnown   bool // the base has the same content, perhaps at another path
}

// Files returns the paths that the change touches. Deletions come first, so that
// a file can give way to a folder of the same name.
func (c *Change) Files() []File {
	known := oldIDs(c.edits)
	var deleted, written []File
	for _, e := range c.edits {
		if e.new.isBlob() {
			written = append(written, File{Path: e.path, Mode: e.new.mode, ID: e.new.id, Content: c.contents[e.new.id], IsKnown: known[e.new.id]})
		} else {
			deleted = append(deleted, File{Path: e.path, Mode: e.old.mode, IsDeleted: true})
		}
	}
	return append(deleted, written...)
}

// Commit makes the commit, without a signature, and returns its id.
func (r *ScratchRepo) Commit(ctx context.Context, c NewCommit) (string, error) {
	var commit strings.Builder
	err := r.Pipe(ctx, strings.NewReader(c.Message), &commit, "commit-tree", "-p", c.Parent, c.Tree)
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
		message = strings.TrimRight(message, "\n") + "\n" // GitHub may drop the last line break of a commit that it makes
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
