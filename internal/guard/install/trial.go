package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
	"gh-safe/internal/text"
)

// try checks that a hook passes a harmless command and denies a bad one.
func (in Installer) try(ctx context.Context, a agent.Agent, hook registration) error {
	if hook.plugin != "" && in.Machine.Windows() {
		return nil // a plugin's line needs Git Bash, which only the agent knows how to find
	}
	dir, err := os.MkdirTemp("", "gh-safe-doctor")
	if err != nil {
		return err
	}
	defer os.Remove(dir) //nolint:errcheck // empty, and temporary

	tool, payload := a.Sample(in.Machine, dir, "git status")
	// A matcher that is no regular expression, such as *, is the agent's to read.
	if matches, err := regexp.MatchString(strings.ReplaceAll(hook.Matcher, ",", "|"), tool); err == nil && !matches {
		return fmt.Errorf("the hook's matcher leaves out the %s tool", tool)
	}
	out, err := in.start(ctx, hook.line, dir, payload)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(out)) > 0 {
		return fmt.Errorf("the hook answers a harmless command with: %s", text.Excerpt(string(out), 200))
	}

	command, ok := guard.SampleDenial(hook.skip...)
	if !ok {
		return nil
	}
	_, payload = a.Sample(in.Machine, dir, command)
	if out, err = in.start(ctx, hook.line, dir, payload); err == nil && !a.Denies(out) {
		return fmt.Errorf("the hook does not deny: %s", command)
	}
	return err
}

// start runs a registered line in the shell that agents use. Such a line may
// hide its failure from the agent, so anything on standard error counts as one.
func (in Installer) start(ctx context.Context, line, dir string, payload []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, agent.Timeout*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	if in.Machine.Windows() {
		cmd = exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command", line)
	}
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = dir, bytes.NewReader(payload), &stderr, time.Second
	cmd.Env = append(cmd.Environ(), "CLAUDE_PROJECT_DIR="+dir, "GH_SAFE_ALLOW=", "GH_SAFE_LOG=off")
	out, err := cmd.Output()
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("the hook gives no answer in %d seconds", agent.Timeout)
	case err != nil || stderr.Len() > 0:
		return nil, fmt.Errorf("the hook fails: %s", cmp.Or(text.Excerpt(stderr.String(), 300), fmt.Sprint(err)))
	}
	return out, nil
}
