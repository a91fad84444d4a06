package git

import (
	"context"
	"errors"
	"strings"
	"time"

	"gh-safe/internal/text"
)

// An Update moves a branch. From is empty for a new one.
type Update struct {
	Branch string `json:"branch"`
	From   string `json:"from"`
	To     string `json:"to"`
}

// A PushReport is git's line about a branch, such as "[new branch]".
type PushReport struct {
	Update
	Status string `json:"status"`
}

// Push makes the update, and only if the branch is still at From: a plain push
// would bring back a deleted branch, and undo a rewind. It does not check that
// the update is a fast-forward. The status is empty if git gave none.
func (r Remote) Push(ctx context.Context, u Update) (PushReport, error) {
	ref := "refs/heads/" + u.Branch
	r.Git = r.Git.With(Setting{"remote." + r.Name + ".mirror", "false"})
	out, err := retry(ctx, isRetryablePush, func() (string, error) {
		return r.git().watchPush(ctx, "push", "--porcelain", "--progress", "--no-follow-tags", "--recurse-submodules=no",
			"--force-with-lease="+ref+":"+u.From, "--", r.Name, u.To+":"+ref)
	})
	report := PushReport{Update: u}
	if _, rest, ok := strings.Cut(out, u.To+":"+ref+"\t"); ok {
		report.Status, _, _ = strings.Cut(rest, "\n")
	} else if failure, ok := errors.AsType[*Error](err); ok && stoppedByHook(err) {
		return report, &HookError{Output: strings.TrimSpace(Redact(out) + "\n" + failure.Stderr)}
	}
	return report, err
}

// isRetryablePush reports whether a failed push may be sent again. That is so only if it
// is known not to have landed.
func isRetryablePush(out string, err error) bool {
	return IsUnreached(err) && !stoppedByHook(err) || strings.Contains(out, "[remote rejected]") && IsWorkflowTimeout(out+err.Error())
}

// IsWorkflowTimeout reports whether GitHub rejected a push because it ran out of
// time checking for workflow files. A second try usually works.
func IsWorkflowTimeout(status string) bool {
	return strings.Contains(status, "Unable to determine if workflow can be created or updated")
}

// answerTimeout is how long the server may be silent once it has the whole push.
const answerTimeout = 30 * time.Second

// ErrNoAnswer is a push that was sent whole, and that the server never answered.
var ErrNoAnswer = errors.New("git sent the push, and got no answer that it could read")

// watchPush runs a push that has --progress. After an answer that is not git's
// protocol, such as a proxy's empty 200, git waits for ever. No fixed time limit
// fits, because a hook or an upload may take long. So the clock starts when git
// says that it has sent everything.
func (g Runner) watchPush(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	progress := &pushProgress{giveUp: func() { cancel(ErrNoAnswer) }}
	defer progress.stop()
	var out strings.Builder
	err := g.run(ctx, nil, &out, progress, args...)
	if err != nil && errors.Is(context.Cause(ctx), ErrNoAnswer) {
		err = ErrNoAnswer
	}
	return strings.TrimSuffix(out.String(), "\n"), err
}

var (
	packSent     = text.Pattern(`^Total \d+ \(delta \d+\)`)
	progressLine = text.Pattern(`^(remote: )?((Enumerating|Counting|Compressing|Writing|Unpacking) objects|Resolving deltas|Delta compression|Total \d+ \(delta)`)
)

// A pushProgress is the standard error of a push. It keeps the lines that are not
// about progress, and calls giveUp after a silence that follows the last object.
type pushProgress struct {
	kept    strings.Builder
	partial []byte
	giveUp  func()
	timer   *time.Timer
}

func (p *pushProgress) Write(data []byte) (int, error) {
	for _, b := range data {
		if p.partial = append(p.partial, b); b != '\n' && b != '\r' {
			continue
		}
		if p.timer == nil && packSent().Match(p.partial) {
			p.timer = time.AfterFunc(answerTimeout, p.giveUp)
		}
		if !progressLine().Match(p.partial) {
			p.kept.Write(p.partial)
		}
		p.partial = p.partial[:0]
	}
	if p.timer != nil {
		p.timer.Reset(answerTimeout)
	}
	return len(data), nil
}

func (p *pushProgress) String() string { return p.kept.String() + string(p.partial) }

func (p *pushProgress) stop() {
	if p.timer != nil {
		p.timer.Stop()
	}
}
