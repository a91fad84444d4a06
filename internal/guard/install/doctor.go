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
	"slices"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
	"gh-safe/internal/text"
)

// A Health is the state of one agent's guard. The worst comes last.
type Health int

// The states that Doctor tells apart.
const (
	Absent Health = iota
	Working
	Doubtful
	Broken
)

func (h Health) String() string {
	return [...]string{"not installed", "ok", "warning", "broken"}[h]
}

// A Report is what Doctor found out about one agent.
type Report struct {
	Agent    agent.Agent
	Path     string // of its settings
	Skip     []guard.Rule
	Health   Health
	Problems []agent.Obstacle
}

func (r *Report) add(problems ...agent.Obstacle) {
	for _, problem := range problems {
		r.Problems = append(r.Problems, problem)
		if problem.Unsure {
			r.Health = max(r.Health, Doubtful)
		} else {
			r.Health = Broken
		}
	}
}

// Doctor examines the named agents, or else those found. With the reports, it
// returns an error if a hook is broken, or missing where one was expected.
func (in Installer) Doctor(ctx context.Context, names ...agent.Name) ([]Report, error) {
	var reports []Report
	var broken, absent []string
	for _, a := range in.Agents(names...) {
		r := in.examine(ctx, a)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		reports = append(reports, r)
		switch r.Health {
		case Broken:
			broken = append(broken, a.Title)
		case Absent:
			absent = append(absent, string(a.Name))
		}
	}
	switch {
	case len(broken) > 0:
		return reports, exit.Failed.Errorf("the guard does not work for %s", strings.Join(broken, ", ")).
			Hint("follow the hints above, then run: gh safe guard doctor")
	case len(absent) > 0 && len(names) > 0:
		list := strings.Join(absent, ",")
		return reports, exit.Failed.Errorf("the guard is not installed for %s", list).Hint("run: gh safe guard install --agent %s", list)
	case len(absent) == len(reports):
		return reports, exit.Failed.Errorf("the guard is not installed for any agent").Hint("run: gh safe guard install")
	}
	return reports, nil
}

// examine starts the agent's registered hook as the agent would, and looks
// for settings that keep the agent from doing so.
func (in Installer) examine(ctx context.Context, a agent.Agent) Report {
	files := a.Files(in.Machine)
	r := Report{Agent: a, Path: files.Settings}
	hooks, err := in.registered(a)
	if err != nil {
		r.add(obstacleOf(err))
	}
	if len(hooks) == 0 {
		return r
	}
	r.Health, r.Skip = Working, hooks[0].skip
	reinstall := "run: " + installCommand(a, r.Skip)
	for _, hook := range hooks {
		if err := in.try(ctx, a, hook); err != nil {
			r.add(agent.Obstacle{Problem: err.Error(), Hint: reinstall})
		}
		if hook.edited {
			r.add(agent.Obstacle{Problem: r.Path + " is not what this version of gh safe writes", Hint: reinstall, Unsure: true})
		}
		for _, rule := range hook.skip {
			if !slices.Contains(guard.Rules(), rule) {
				r.add(agent.Obstacle{Problem: fmt.Sprintf("the hook skips %q, which is no rule", rule), Hint: reinstall, Unsure: true})
			}
		}
	}
	r.add(a.Obstacles(ctx, in.Machine, hooks[0].Registered)...)

	if len(files.Instructions) > 0 {
		plan, err := AddInstructions(files.Instructions[0])
		if err != nil {
			problem := obstacleOf(err)
			problem.Unsure = true
			r.add(problem)
		} else if plan.Steps[0].Outcome != Unchanged {
			r.add(agent.Obstacle{Problem: files.Instructions[0] + " lacks the current instructions", Hint: reinstall, Unsure: true})
		}
	}
	return r
}

// installCommand returns the command that repairs a hook and keeps its choice of rules.
func installCommand(a agent.Agent, skip []guard.Rule) string {
	words := []string{"gh safe guard install --agent", string(a.Name)}
	for _, rule := range guard.Rules() {
		if slices.Contains(skip, rule) {
			words = append(words, "--skip", string(rule))
		}
	}
	return strings.Join(words, " ")
}

func obstacleOf(err error) agent.Obstacle {
	obstacle := agent.Obstacle{Problem: err.Error()}
	if e, ok := errors.AsType[*exit.Error](err); ok {
		obstacle.Hint = strings.Join(e.Hints, "; ")
	}
	return obstacle
}

// registered returns the guard's handlers in the agent's settings.
func (in Installer) registered(a agent.Agent) ([]registration, error) {
	f, err := readFile(a.Files(in.Machine).Settings)
	if err != nil {
		return nil, err
	}
	if a.Script != nil {
		return scriptRegistrations(f, a, in.Machine.Windows()), nil
	}
	d, err := parseSettings(f)
	if err != nil {
		return nil, err
	}
	found := registrations(d, a, in.hook())
	if len(found) == 0 {
		return nil, nil
	}
	return found, checkSettings(f, d, a)
}

// try checks that a hook passes a harmless command and denies a bad one.
func (in Installer) try(ctx context.Context, a agent.Agent, hook registration) error {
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
