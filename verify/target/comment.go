package target

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/nodeid"
	"gh-safe/internal/text"
)

// A CommentURL is the address of one comment. Its number is only ever looked up
// among the comments of the pull request or issue that the address names.
type CommentURL struct {
	URL string

	serial   int64
	inThread bool
}

// The conversation and the page of changed files name a review comment differently.
var commentAnchor = text.Pattern(`^(issuecomment-|discussion_r|r)([0-9]{1,18})$`)

// ParseCommentURL reads the address that GitHub's "Copy link" gives for a comment.
func ParseCommentURL(url string) (CommentURL, error) {
	const hint = "give the link from a receipt, from `gh safe log`, or from the comment's \"Copy link\"; it ends in #issuecomment-NUMBER or #discussion_rNUMBER"
	_, anchor, _ := strings.Cut(url, "#")
	_, _, isItem := ParseURL(url)
	match := commentAnchor().FindStringSubmatch(anchor)
	switch {
	case nodeid.Is(url):
		return CommentURL{}, NodeIDError(url).Hint(hint)
	case isItem && strings.HasPrefix(anchor, "pullrequestreview-"):
		return CommentURL{}, exit.Failed.Errorf("%s is a whole review, not a comment", git.Redact(url)).
			Hint("give the link of one of its comments; GitHub cannot delete a submitted review, and a person can edit its text there")
	case !isItem || match == nil || !strings.Contains(url, "://"):
		return CommentURL{}, exit.Failed.Errorf("%s is not the URL of a comment", git.Redact(url)).Hint(hint)
	}
	serial, _ := strconv.ParseInt(match[2], 10, 64) // Eighteen digits fit.
	return CommentURL{URL: url, serial: serial, inThread: match[1] != "issuecomment-"}, nil
}

// String returns the same short name for every form of the address.
func (u CommentURL) String() string {
	if u.inThread {
		return "discussion_r" + strconv.FormatInt(u.serial, 10)
	}
	return "issuecomment-" + strconv.FormatInt(u.serial, 10)
}

// Capture reads the pull request or issue with the comments that [CommentURL.Find]
// needs.
func (u CommentURL) Capture(ctx context.Context, q Query) (*Target, error) {
	if u.inThread {
		return Pull(github.ThreadsOnly)(ctx, q)
	}
	t, err := Conversation(ctx, q)
	if err == nil && len(t.Issue.Comments) > 0 && u.serial < github.CommentSerial(t.Issue.Comments[0].URL) {
		err = q.Client.ReadCommentsSince(ctx, t.Issue, time.Time{})
	}
	return t, err
}

// A FoundComment is a comment, and the thread that it is in, if any.
type FoundComment struct {
	github.Comment
	Thread *github.Thread
}

// Find returns the comment in a target from [CommentURL.Capture].
func (u CommentURL) Find(t *Target) (FoundComment, bool) {
	isIt := func(c github.Comment) bool { return github.CommentSerial(c.URL) == u.serial }
	if !u.inThread {
		if i := slices.IndexFunc(t.Issue.Comments, isIt); i >= 0 {
			return FoundComment{Comment: t.Issue.Comments[i]}, true
		}
		return FoundComment{}, false
	}
	for _, thread := range t.Pull.Threads {
		if i := slices.IndexFunc(thread.Comments, isIt); i >= 0 {
			return FoundComment{thread.Comments[i], thread}, true
		}
	}
	return FoundComment{}, false
}

// IsGone reports whether a fresh capture of t's pull request or issue lacks the
// comment. Asking for the comment itself would not tell: GitHub gives the same
// answer for one that it hides from the token.
func (u CommentURL) IsGone(ctx context.Context, t *Target) (bool, error) {
	fresh, err := u.Capture(ctx, Query{Address: Address{Repo: t.Repo.Repo, Number: t.Number}, Checkout: t.Checkout, Client: t.Client})
	if err != nil {
		return false, err
	}
	_, found := u.Find(fresh)
	return !found, nil
}
