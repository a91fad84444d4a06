package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/finding"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

var reviewKind = &protocol.Kind{
	Action: "review", Posts: true, Irrevocable: true, Explain: doubtRejectedThreads,
	Permission: "an App or fine-grained token needs pull-requests: write to review",
}

var reviewParts = github.Parts{Threads: true, Reviews: true}

// doubtRejectedThreads treats a rejected thread as an unknown outcome, so that the
// protocol looks for the review. GitHub has been seen to post the review's body even
// when it rejects a thread.
func doubtRejectedThreads(err error) error {
	rejection, ok := errors.AsType[*github.Rejection](err)
	if ok && slices.ContainsFunc([]string{"could not be resolved", "part of the diff", "same hunk"}, func(words string) bool {
		return strings.Contains(rejection.Message, words)
	}) {
		return github.NewOutage(err)
	}
	return err
}

// ReviewOptions describe a review.
type ReviewOptions struct {
	finding.Review

	// Head is the commit that was reviewed, or its first digits. In a checkout of the pull
	// request, it defaults to the checked-out commit. Anywhere else, it defaults to the
	// pull request's latest commit.
	Head string
}

// Validate implements [protocol.Input].
func (o ReviewOptions) Validate() error {
	if _, err := review.ParseHead(o.Head); err != nil {
		return err
	}
	switch {
	case o.Untrusted && o.Verdict != github.Commented:
		return exit.Failed.Errorf("an untrusted review can only comment: it must not decide whether the pull request is merged").
			Hint("use --untrusted with --comment")
	case o.Verdict != github.Approved && len(o.Bodies()) == 0:
		return exit.Failed.Errorf("the review has no text and no findings").Hint("give a text with -b TEXT or -F FILE, or findings with --file FILE")
	}
	return nil
}

// Bodies implements [protocol.Input].
func (o ReviewOptions) Bodies() []protocol.Body {
	bodies := []protocol.Body{{Text: o.Summary, Untrusted: o.Untrusted}}
	for _, f := range o.Findings {
		bodies = append(bodies, protocol.Body{Text: f.Body, Untrusted: o.Untrusted, Name: f.Source})
		if f.Suggestion != nil {
			// An empty suggestion deletes lines. The prefix keeps it from being refused as blank.
			bodies = append(bodies, protocol.Body{Text: "Suggestion: " + *f.Suggestion, Untrusted: o.Untrusted, Name: "the suggestion of " + f.Source})
		}
	}
	return slices.DeleteFunc(bodies, func(b protocol.Body) bool { return strings.TrimSpace(b.Text) == "" })
}

// A ReviewResult is what became of a review.
type ReviewResult struct {
	protocol.Result
	Commit string // the one that the review is tied to, once that is known
}

// Review submits one review with its threads, or nothing. It leaves out the
// findings that this account has already posted.
func Review(ctx context.Context, s *protocol.Session, name target.Name, o ReviewOptions) (result ReviewResult, err error) {
	plan := func(ctx context.Context, p *protocol.Plan) error {
		if err := o.checkPull(ctx, p.Target); err != nil {
			return err
		}
		draft, err := o.Draft(p.Pull, func(paths []string) ([]github.ChangedFile, error) {
			return p.Client.ChangedFiles(ctx, p.Pull, paths)
		})
		if err != nil {
			return err
		}
		result.Commit = draft.Commit
		if draft.Exists {
			p.AddUnchanged(reviewKind, describeReview(draft.NewReview), draft.URL, "this account has already said all of this")
			return nil
		}
		if err := checkDraft(p.Pull, draft); err != nil {
			return err
		}
		if draft.LeftOut > 0 {
			s.Report.Notice(fmt.Sprintf("left out %s that this account has already posted", text.Count(draft.LeftOut, "finding")))
		}
		if draft.Moved > 0 {
			s.Report.Notice(fmt.Sprintf("moved %s outside the diff into the review's body", text.Count(draft.Moved, "finding")))
		}
		addReview(p, draft)
		return nil
	}
	result.Result, err = s.Run(ctx, name, protocol.Job{Action: reviewKind.Action, Input: o, Capture: target.Pull(reviewParts), Plan: plan})
	return result, err
}

func addReview(p *protocol.Plan, draft finding.Draft) {
	w := p.Add(reviewKind, describeReview(draft.NewReview), p.Pull.AddReview(draft.NewReview))
	w.Body = draft.Body
	for _, t := range draft.Threads {
		w.Body += fmt.Sprintf("\n\n%s: %s", finding.Finding{Path: t.Path, StartLine: t.StartLine, Line: t.Line}.Location(), t.Body)
	}
	w.Body = strings.TrimLeft(w.Body, "\n")
	p.ReadBack = func(ctx context.Context, _ []*protocol.Write) error {
		fresh, err := p.Client.Pull(ctx, p.Repo.Repo, p.Number, github.Parts{Threads: len(draft.Threads) > 0, Reviews: true, NoHead: true})
		if err != nil {
			return err
		}
		if url, missing := draft.FindIn(fresh, p.Pull); missing > 0 {
			w.URL, w.Reason = url, fmt.Sprintf("the review is there, but GitHub does not show %d of its %s", missing, text.Count(len(draft.Threads), "thread"))
		} else if url != "" {
			w.Confirm(url)
		}
		return nil
	}
}

// describeReview returns a subject such as "approving 1a2b3c4 with 2 threads".
func describeReview(r github.NewReview) string {
	verdicts := map[github.ReviewState]string{github.Commented: "commenting on ", github.Approved: "approving ", github.ChangesRequested: "requesting changes to "}
	subject := verdicts[r.Verdict] + git.Short(r.Commit)
	if len(r.Threads) > 0 {
		subject += " with " + text.Count(len(r.Threads), "thread")
	}
	return subject
}

// checkPull refuses a review that GitHub would refuse, or that is of another
// commit than the head.
func (o ReviewOptions) checkPull(ctx context.Context, t *target.Target) (err error) {
	pull := t.Pull
	switch {
	case pull.HasPendingReview:
		return exit.Refused.Errorf("this account has a draft review on %s, and GitHub takes no other review beside it", t).
			Hint("a person submits or discards the draft at %s/files", pull.URL)
	case o.Verdict != github.Commented && pull.Author == pull.Viewer:
		return exit.Refused.Errorf("%s is this account's own pull request, so GitHub lets it neither approve nor request changes", t).
			Hint("to leave the text and the findings, use --comment")
	}

	reviewed, what := strings.ToLower(o.Head), "the review is for"
	if reviewed == "" {
		if reviewed, err = checkedOutCommit(ctx, t); err != nil {
			return err
		}
		what = "this checkout is at"
	}
	head := pull.Head.OID
	if pull.IsOpen() && pull.Head.Tip != "" && pull.Head.Tip != head {
		return exit.Refused.Errorf("%.7s has just been pushed, and GitHub still shows the diff of %.7s", pull.Head.Tip, head).
			Hint("if that is the commit which you reviewed, run the command again in a few seconds")
	}
	if strings.HasPrefix(head, reviewed) {
		return nil
	}
	refusal := exit.Refused.Errorf("the head of %s is %.7s, but %s %.7s", t, head, what, reviewed)
	for _, earlier := range slices.Backward(pull.Reviews) {
		if earlier.Mine && earlier.Body != "" && strings.HasPrefix(earlier.Commit, reviewed) {
			refusal.List("this account has reviewed that commit: " + earlier.URL)
			break
		}
	}
	if t.Checkout.Git.IsAncestor(ctx, head, reviewed) {
		return refusal.Hint("that commit is not pushed; review the commit that GitHub has, and name it with --head")
	}
	return refusal.Hint("the head has moved: check out and read the new commits, bring the findings up to date, and review again")
}

// checkedOutCommit returns the commit that is checked out if the checkout is the
// pull request's, and "" if it is not.
func checkedOutCommit(ctx context.Context, t *target.Target) (string, error) {
	out, _ := t.Checkout.Git.Output(ctx, "log", "--no-show-signature", "--max-count=1", "--format=%H %s", "HEAD", "--") // There may be no checkout.
	commit, subject, _ := strings.Cut(out, " ")
	if commit == "" || commit == t.Pull.Head.OID {
		return commit, nil
	}

	var isOurs bool
	var err error
	if name, attached := t.Checkout.Git.Branch(ctx); attached {
		local := t.Checkout.Branch(ctx, name)
		pulls := []github.OpenPull{{Repo: local.Pull.Repo, Number: local.Pull.Number}}
		if local.Pull.Number == 0 {
			pulls, err = t.PullsOf(ctx, local)
		}
		isOurs = slices.ContainsFunc(pulls, func(p github.OpenPull) bool { return p.Number == t.Number && t.IsCalled(ctx, p.Repo) })
	} else {
		// CI checks out a merge of the head into the base, whose subject names the head.
		if testMerge().MatchString(subject) {
			commit = strings.Fields(subject)[1]
		}
		isOurs, err = t.Client.HasCommit(ctx, t.Pull, commit)
	}
	if !isOurs {
		return "", err
	}
	return commit, nil
}

// checkDraft makes the checks that depend on which findings are left to submit.
func checkDraft(pull *github.Pull, draft finding.Draft) error {
	switch {
	case draft.Verdict != github.Commented && !pull.IsOpen():
		return exit.Refused.Errorf("%s is %s, so it is too late to approve it or request changes", pull.URL, pull.State.Word()).Hint("to leave the text and the findings, use --comment")
	case draft.Verdict == github.ChangesRequested && draft.Body == "" && len(draft.Threads) == 0:
		return exit.Failed.Errorf("every finding is already posted, and GitHub takes no request for changes without text").
			Hint("say what is left to do with -b TEXT")
	}
	// Each part has been checked, but together they can be too long.
	bodies := []protocol.Body{{Text: draft.Body, Name: "the review's body, with the findings that have no line,"}}
	for _, t := range draft.Threads {
		bodies = append(bodies, protocol.Body{Text: t.Body, Name: fmt.Sprintf("the finding at %s:%d, with its suggestion,", t.Path, t.Line)})
	}
	for _, body := range bodies {
		if err := body.Validate(); err != nil && body.Text != "" {
			return err
		}
	}
	return nil
}
