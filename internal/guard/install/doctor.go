package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
	"gh-safe/origin"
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

// examine starts the agent's registered hooks as the agent would, and looks
// for settings that keep the agent from doing so.
func (in Installer) examine(ctx context.Context, a agent.Agent) Report {
	r := Report{Agent: a, Path: a.Files(in.Machine).Settings}
	own, err := in.registered(a)
	if err != nil {
		r.add(obstacleOf(err))
	}
	hooks := slices.Concat(own, in.fromPlugins(a))
	if len(hooks) == 0 {
		return r
	}
	r.Health, r.Path, r.Skip = max(r.Health, Working), cmp.Or(hooks[0].plugin, r.Path), hooks[0].skip
	for _, hook := range hooks {
		r.add(in.examineHook(ctx, a, hook)...)
	}
	r.add(a.Obstacles(in.Machine, hooks[0].Registered)...)
	r.add(in.examineGit(ctx, r.Skip)...)
	if len(own) > 0 { // a plugin comes without instructions
		r.add(in.examineInstructions(a, r.Skip)...)
	}
	return r
}

func (in Installer) examineHook(ctx context.Context, a agent.Agent, hook registration) (problems []agent.Obstacle) {
	repair := reinstallHint(a, hook.skip)
	if hook.plugin != "" {
		repair = "this hook comes from the plugin at " + hook.plugin + "; check that the gh safe extension is installed, and update the plugin"
	}
	if err := in.try(ctx, a, hook); err != nil {
		problems = append(problems, agent.Obstacle{Problem: err.Error(), Hint: repair})
	}
	var handler struct{ Async bool }
	if json.Unmarshal(hook.Fields, &handler) == nil && handler.Async {
		problems = append(problems, agent.Obstacle{Problem: "the hook is marked async, so the agent does not wait for its answer", Hint: `take "async" out of the hook's entry`})
	}
	if hook.edited {
		problems = append(problems, agent.Obstacle{Problem: "the plugin is not what this version of gh safe writes", Hint: repair, Unsure: true})
	}
	for _, rule := range hook.skip {
		if !slices.Contains(guard.Rules(), rule) {
			problems = append(problems, agent.Obstacle{Problem: fmt.Sprintf("the hook skips %q, which is no rule", rule), Hint: repair, Unsure: true})
		}
	}
	return problems
}

// examineGit checks that the hook can learn this project's origin. The trial does
// not show that, because it runs elsewhere and its commands need no git.
func (in Installer) examineGit(ctx context.Context, skip []guard.Rule) []agent.Obstacle {
	if _, err := origin.Open(ctx, in.Machine.Dir); err != nil && !slices.Contains(skip, guard.CrossOrigin) {
		return []agent.Obstacle{{
			Problem: fmt.Sprintf("git cannot tell this project's origin, so the hook lets a write go to any repository: %v", err),
			Hint:    "check that git is on PATH and can read its settings: git config --list",
		}}
	}
	return nil
}

func (in Installer) examineInstructions(a agent.Agent, skip []guard.Rule) []agent.Obstacle {
	paths := a.Files(in.Machine).Instructions
	if len(paths) == 0 {
		return nil
	}
	plan, err := AddInstructions(paths[0])
	if err != nil {
		problem := obstacleOf(err)
		problem.Unsure = true
		return []agent.Obstacle{problem}
	}
	if plan.Steps[0].Outcome != Unchanged {
		return []agent.Obstacle{{Problem: paths[0] + " lacks the current instructions", Hint: reinstallHint(a, skip), Unsure: true}}
	}
	return nil
}

// reinstallHint names the command that repairs a hook and keeps its choice of rules.
func reinstallHint(a agent.Agent, skip []guard.Rule) string {
	words := []string{"run: gh safe guard install --agent", string(a.Name)}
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
	return in.registeredIn(a.Files(in.Machine).Settings, a)
}

// fromPlugins returns the guard's handlers in the agent's plugins.
func (in Installer) fromPlugins(a agent.Agent) (hooks []registration) {
	if a.PluginFiles == nil {
		return nil
	}
	for _, path := range a.PluginFiles(in.Machine) {
		found, _ := in.registeredIn(path, a) // most plugins are somebody else's, and so are their faults
		for _, hook := range found {
			hook.plugin = path
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

func (in Installer) registeredIn(path string, a agent.Agent) ([]registration, error) {
	f, err := readFile(path)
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
	if a.PlainUTF8 && f.bom != "" {
		return found, exit.Failed.Errorf("%s starts with a byte order mark, so %s cannot read it", f.path, a.Title).
			Hint("%s", reinstallHint(a, found[0].skip))
	}
	return found, checkSettings(f, d, a)
}
