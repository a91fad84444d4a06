package verify

import (
	"context"
	"time"

	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
)

// A CommentOptions is a comment for the conversation of a pull request or an issue.
type CommentOptions struct {
	Body      Body
	Again     bool
	Untrusted bool // a model wrote it
}

// Comment posts the note.
func (s *Session) Comment(ctx context.Context, t Name, n CommentOptions) ([]Receipt, error) {
	body := n.Body
	if n.Untrusted {
		body.Text = markdown.Truncate(markdown.Defuse(body.tidy()), github.MaxBody)
	}
	if err := body.check(); err != nil {
		return nil, err
	}
	return s.write(ctx, t, s.findConversation, func(ctx context.Context, f *Target) (*job, error) {
		// The text as it came, since defusing or cutting could disguise a secret.
		if err := f.secrets().Check("the comment", n.Body.Text); err != nil {
			return nil, err
		}
		if err := f.Client.ReadCommentsSince(ctx, f.Issue, f.Client.Now().Add(-time.Hour)); err != nil {
			return nil, err
		}
		p := &post{body: body.tidy(), again: n.Again, before: f.Issue.Comments}
		w := f.newWrite(Comment, "", f.Issue.AddComment(p.body))
		w.posting(p, f.Client.Now())
		return &job{
			writes: []*write{w},
			look: func(ctx context.Context, _ []*write) error {
				fresh, err := f.Client.LatestComments(ctx, f.Issue)
				if err == nil {
					w.lookAmong(fresh)
				}
				return err
			},
			finish: func([]*write) []string {
				command := "gh safe comment " + f.Arg
				if n.Untrusted {
					command += " --untrusted"
				}
				return []string{command + " " + n.Body.flags(n.Again)}
			},
		}, nil
	})
}

// findConversation is the finder for what issues and pull requests share.
func (s *Session) findConversation(ctx context.Context, client *github.Client, a address) (*Target, error) {
	if a.number == 0 {
		return s.findByBranch(ctx, client, a, github.Parts{Comments: true})
	}
	issue, err := client.Issue(ctx, a.repo, a.number)
	if err != nil {
		return nil, err
	}
	return &Target{Repo: issue.Repo, Number: issue.Number, Issue: issue, named: a.repo}, nil
}
