// Package install registers the guard with the agents, checks it, and takes
// it out again.
//
// The files belong to the user. Every byte that is not ours survives, and
// uninstalling gives back what was there. A change is planned in memory for
// all files before any is written, so one that does not parse stops them all.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
)

// An Installer works on one user's agents.
type Installer struct {
	Machine agent.Machine
	Program string // the path that agents start
}

// New returns the installer for this user and this binary.
func New() (Installer, error) {
	m := agent.ThisMachine()
	if m.Home == "" {
		return Installer{}, exit.Failed.Errorf("cannot tell where your home directory is").Hint("set HOME, or USERPROFILE on Windows")
	}
	executable, err := os.Executable()
	if err != nil {
		return Installer{}, err
	}
	return Installer{m, stablePath(executable, guard.ExtensionPath(), os.Args[0])}, nil
}

// stablePath returns the first of names that leads to executable. The system
// reports an executable's path with its links resolved, and that path may hold a
// version. gh's own path, or a package manager's link, survives an upgrade.
func stablePath(executable string, names ...string) string {
	self, _ := os.Stat(executable)
	for _, name := range names {
		found, _ := exec.LookPath(name)
		path, _ := filepath.Abs(found)
		if info, err := os.Stat(path); err == nil && os.SameFile(info, self) {
			return path
		}
	}
	return executable
}

// Agents returns the named agents, or else those that this user has run.
func (in Installer) Agents(names ...agent.Name) []agent.Agent {
	if len(names) > 0 {
		return agent.Named(names...)
	}
	return slices.DeleteFunc(agent.All(), func(a agent.Agent) bool {
		info, err := os.Stat(a.Files(in.Machine).Dir)
		return err != nil || !info.IsDir()
	})
}

func (in Installer) hook(skip ...guard.Rule) agent.Hook {
	return agent.Hook{Program: in.Program, Windows: in.Machine.Windows(), Skip: skip}
}

// Install plans to give each agent the hook and the instructions.
func (in Installer) Install(agents []agent.Agent, skip ...guard.Rule) (*Plan, error) {
	if len(agents) == 0 {
		return nil, exit.Failed.Errorf("found no agent's settings in %s", in.Machine.Home).
			Hint("name the agent that you use, as in: gh safe guard install --agent claude")
	}
	p, hook := new(Plan), in.hook(skip...)
	for _, a := range agents {
		files := a.Files(in.Machine)
		outcome, err := p.editWithBackup(a.Title, Hook, files.Settings, func(f *file) (Outcome, error) {
			if a.Script != nil {
				return writeScript(f, a, hook)
			}
			return register(f, a, hook, a.Entry(hook))
		})
		if err != nil {
			return nil, err
		}
		if outcome != Unchanged && a.NextStep != "" {
			p.NextSteps = append(p.NextSteps, a.NextStep)
		}
		if len(files.Instructions) > 0 {
			if _, err := p.editWithBackup(a.Title, Instructions, files.Instructions[0], addBlock); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// Uninstall plans to take out what Install put in.
func (in Installer) Uninstall(agents []agent.Agent) (*Plan, error) {
	p := new(Plan)
	for _, a := range agents {
		files := a.Files(in.Machine)
		err := p.undo(a.Title, Hook, files.Settings, func(f, backup *file) (Outcome, error) {
			if a.Script != nil {
				return removeScript(f, backup, a), nil
			}
			return unregister(f, backup, a, in.hook())
		})
		if err != nil {
			return nil, err
		}
		for _, path := range files.Instructions {
			if in.stillRead(path, agents) {
				continue
			}
			err := p.undo(a.Title, Instructions, path, func(f, _ *file) (Outcome, error) { return removeBlock(f) })
			if err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// stillRead reports whether an agent that keeps its hook reads the same
// instruction file, as when all are links to one.
func (in Installer) stillRead(path string, leaving []agent.Agent) bool {
	return slices.ContainsFunc(agent.All(), func(a agent.Agent) bool {
		files := a.Files(in.Machine)
		if slices.ContainsFunc(leaving, func(l agent.Agent) bool { return l.Name == a.Name }) ||
			len(files.Instructions) == 0 || resolve(files.Instructions[0]) != resolve(path) {
			return false
		}
		hooks, _ := in.registered(a)
		return len(hooks) > 0
	})
}

// AddInstructions plans to put the instructions into one file. That is
// usually in a repository, so no backup is left beside it.
func AddInstructions(path string) (*Plan, error) {
	if path == "-" {
		return nil, exit.Failed.Errorf("the instructions go into a file, not to standard output").Hint("name one, such as AGENTS.md")
	}
	p := new(Plan)
	_, err := p.edit("", Instructions, path, addBlock)
	return p, err
}

// RemoveInstructions plans to undo AddInstructions.
func RemoveInstructions(path string) (*Plan, error) {
	p := new(Plan)
	outcome, err := p.edit("", Instructions, path, removeBlock)
	if outcome == Unchanged {
		p.Steps = nil
	}
	return p, err
}
