package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/clock"
)

// A Remote is a configured remote, and the repository to reach it from.
type Remote struct {
	Git  Runner
	Name string
}

// WithToken returns g with token as its only credential for site, such as
// https://github.com. No helper of the user's gets to store it, and a header
// that a checkout left in config does not take its place.
func (g Runner) WithToken(config Config, site, token string) Runner {
	helper := "credential." + site + ".helper"
	settings := []Setting{
		{helper, ""},
		{helper, `!f() { test "$1" != get || printf 'username=x-access-token\npassword=%s\n' "$GH_SAFE_GIT_TOKEN"; }; f`},
	}
	for url, header := range config.Subsections("http", "extraheader") {
		if strings.HasPrefix(url+"/", site+"/") && strings.HasPrefix(strings.ToLower(header), "authorization:") {
			settings = append(settings, Setting{"http." + url + ".extraheader", ""})
		}
	}
	return g.With(settings...).WithEnv("GH_SAFE_GIT_TOKEN=" + token)
}

// WithTimeouts returns g that gives up on a server after a minute's silence,
// where git and ssh would wait for ever. The user's own settings stand.
func (g Runner) WithTimeouts(config Config) Runner {
	if config.Get("http.lowspeedtime") == "" {
		g = g.With(Setting{"http.lowSpeedLimit", "1"}, Setting{"http.lowSpeedTime", "60"})
	}
	// GIT_SSH_COMMAND outranks this setting, but GIT_SSH does not.
	if config.Get("core.sshcommand") == "" && os.Getenv("GIT_SSH") == "" {
		g = g.With(Setting{"core.sshCommand", "ssh -o ConnectTimeout=60 -o ServerAliveInterval=15 -o ServerAliveCountMax=4"})
	}
	return g
}

// Says reports whether err is from git and holds one of the phrases.
func Says(err error, phrases ...string) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(failure.Stderr, phrase) })
}

// IsUnauthorized reports whether the server would not take git's credentials.
func IsUnauthorized(err error) bool {
	return Says(err, "Authentication failed", "could not read Username", "could not read Password", "Permission denied (")
}

// IsForbidden reports whether the server knows who is asking, and says no.
func IsForbidden(err error) bool {
	return Says(err, "returned error: 403", "Permission to ", "Repository not found")
}

// run runs a command that talks to the remote, again after each failure that
// passes allows. Git's messages are read, so they must be in English.
func (r Remote) run(ctx context.Context, passes func(error) bool, args ...string) (string, error) {
	g := r.Git.WithEnv("GIT_TERMINAL_PROMPT=0", "LANGUAGE=en")
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		out, err := g.Output(ctx, args...)
		if err == nil || pause > time.Second || IsUnauthorized(err) || IsForbidden(err) || !passes(err) {
			return out, err
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return "", err
		}
	}
}

// IsUnknownObject reports whether the server lacks what a fetch asked for.
func IsUnknownObject(err error) bool { return Says(err, "not our ref", "unadvertised object") }

func mayPass(err error) bool { return !IsUnknownObject(err) }

// Tips returns the commits of those branches that exist. Unlike GitHub's API,
// git's answer does not lag.
func (r Remote) Tips(ctx context.Context, branches ...string) (map[string]string, error) {
	args := []string{"ls-remote", "--heads", "--", r.Name}
	for _, branch := range branches {
		args = append(args, "refs/heads/"+branch)
	}
	out, err := r.run(ctx, mayPass, args...)
	tips := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		if commit, branch, ok := strings.Cut(line, "\trefs/heads/"); ok {
			tips[branch] = commit
		}
	}
	return tips, err
}

// Fetch gets a commit and depth-1 generations before it. It makes the
// repository shallow, so it is for temporary ones.
func (r Remote) Fetch(ctx context.Context, commit string, depth int) error {
	// The ref tells the next fetch what need not be sent again.
	_, err := r.run(ctx, mayPass, "fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--refmap=",
		fmt.Sprint("--depth=", depth), "--", r.Name, commit+":refs/fetched/"+commit)
	return err
}

// Has reports whether the commit is here.
func (g Runner) Has(ctx context.Context, commit string) bool {
	kind, _ := g.Output(ctx, "cat-file", "-t", "--", commit)
	return kind == "commit"
}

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
	out, err := r.run(ctx, func(err error) bool { return IsUnreached(err) && !stoppedByHook(err) }, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+u.From, "--", r.Name, u.To+":"+ref)
	report := PushReport{Update: u}
	if _, rest, ok := strings.Cut(out, u.To+":"+ref+"\t"); ok {
		report.Status, _, _ = strings.Cut(rest, "\n")
	} else if failure, ok := errors.AsType[*Error](err); ok && stoppedByHook(err) {
		return report, &HookError{Output: strings.TrimSpace(Redact(out) + "\n" + failure.Stderr)}
	}
	return report, err
}

// A HookError is a pre-push hook saying no. It is a type of its own because a
// hook can print anything, also what reads like one of git's own failures.
type HookError struct{ Output string }

func (*HookError) Error() string { return "the pre-push hook stopped the push" }

// stoppedByHook tells it from a push that got no status because the connection
// broke. Where git cannot connect at all, it does not get as far as this phrase.
func stoppedByHook(err error) bool {
	return Says(err, "failed to push some refs") && !Says(err, "RPC failed", "hung up", "unexpected disconnect", "protocol error")
}

// IsUnreached reports whether git failed at first contact, before it sent
// anything.
func IsUnreached(err error) bool {
	return Says(err, "fatal: unable to access", "Could not read from remote repository")
}
