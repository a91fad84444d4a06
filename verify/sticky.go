package verify

import (
	"context"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
	"gh-safe/internal/text"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// Posting and updating are one kind of write, because either gives the sticky
// comment its text.
var stickyKind = &protocol.Kind{Action: commentKind.Action, Posts: true, Routine: true, Sets: "sticky", Permission: postPermission}

var (
	stickyName = text.Pattern(`^\w[\w./-]{0,99}$`)

	// stickyMark is the last line of a sticky comment. GitHub's page hides it.
	stickyMark = text.Pattern(`\n<!-- gh-safe:sticky (\S+) -->$`)
)

// stickyNameOf returns the name of a sticky comment, or "" for any other text.
func stickyNameOf(body string) string {
	return text.Submatch(stickyMark, strings.TrimSpace(body))
}

// markSticky returns the text to send for the sticky comment of that name.
func markSticky(body protocol.Body, name string) (string, error) {
	mark := "\n\n<!-- gh-safe:sticky " + name + " -->"
	content := body.Final()
	if stickyNameOf(content) == name { // The text was copied from the comment itself.
		content = strings.TrimRight(stickyMark().ReplaceAllString(content, ""), "\n")
	}
	content = markdown.CloseFence(content) // GitHub would show the mark as code.
	if body.Untrusted {
		content = markdown.Truncate(content, github.MaxBody-len(mark))
	}
	return content + mark, protocol.Body{Text: content + mark, Name: "the body, with the line that marks it as sticky,"}.Validate()
}

// StickyOptions describe a comment that is kept up to date.
type StickyOptions struct {
	Name string
	Body protocol.Body

	Again      bool // send the text even if the comment has it
	OnlyUpdate bool // post nothing if there is no such comment yet
}

// Validate implements [protocol.Input].
func (o StickyOptions) Validate() error {
	if !stickyName().MatchString(o.Name) {
		return exit.Failed.Errorf("%q cannot be the name of a sticky comment", text.Excerpt(o.Name, 120)).
			Hint("use up to 100 letters, digits and the characters _ . / -, such as: --sticky test-results")
	}
	return nil
}

// Bodies implements [protocol.Input].
func (o StickyOptions) Bodies() []protocol.Body { return []protocol.Body{o.Body} }

// Sticky sets the text of this account's sticky comment with the given name. It posts
// the comment the first time, and edits it from then on.
func Sticky(ctx context.Context, s *protocol.Session, name target.Name, o StickyOptions) (protocol.Result, error) {
	job := &stickyJob{StickyOptions: o}
	result, err := job.run(ctx, s, name)
	if err != nil || !job.overtaken {
		return result, err
	}
	// Another run posted first, and this run has deleted its own comment. Its text now
	// goes into the other run's comment.
	job.Again, job.OnlyUpdate = true, true
	second, err := job.run(ctx, s, result.Target.Name())
	if err != nil && exit.CodeOf(err) != exit.Unconfirmed {
		return result, exit.Unconfirmed.Errorf("another run posted the sticky comment first, and it is not updated yet: %w", err)
	}
	return second, err
}

type stickyJob struct {
	StickyOptions

	// overtaken says that another run posted the comment first, with another text.
	overtaken bool
}

func (j *stickyJob) run(ctx context.Context, s *protocol.Session, name target.Name) (protocol.Result, error) {
	return s.Run(ctx, name, protocol.Job{Action: stickyKind.Action, Input: j, Capture: target.Conversation, Plan: j.plan})
}

// find returns the oldest comment of this name, so that all runs agree on one.
func (j *stickyJob) find(comments []github.Comment) (github.Comment, bool) {
	if i := slices.IndexFunc(comments, j.is); i >= 0 {
		return comments[i], true
	}
	return github.Comment{}, false
}

func (j *stickyJob) is(c github.Comment) bool { return c.Mine && stickyNameOf(c.Body) == j.Name }

func (j *stickyJob) plan(ctx context.Context, p *protocol.Plan) error {
	content, err := markSticky(j.Body, j.Name)
	if err != nil {
		return err
	}
	if err := p.Client.ReadCommentsSince(ctx, p.Issue, time.Time{}); err != nil {
		return err
	}
	switch existing, found := j.find(p.Issue.Comments); {
	case found:
		addEdit(p, stickyKind, j.Name, existing, content, j.Again)
	case j.OnlyUpdate && !j.overtaken:
		p.AddUnchanged(stickyKind, j.Name, "", "there is no such comment to update")
	case j.OnlyUpdate:
		return exit.Failed.Errorf("GitHub does not show it now")
	default:
		j.addPost(p, content)
	}
	return nil
}

func (j *stickyJob) addPost(p *protocol.Plan, content string) {
	w := p.Add(stickyKind, j.Name, p.Issue.AddComment(content))
	w.Body = content
	p.ReadBack = func(ctx context.Context, _ []*protocol.Write) error {
		comments, err := p.Client.LatestComments(ctx, p.Issue)
		first, found := j.find(comments)
		if found && github.CommentSerial(first.URL) < github.CommentSerial(w.URL) && w.Withdraw(first.URL) {
			j.overtaken = !github.SameText(content, first.Body)
			return nil
		}
		for _, c := range comments {
			if j.is(c) && github.SameText(content, c.Body) {
				w.Confirm(c.URL)
				break
			}
		}
		return err
	}
}
