package install

import (
	"errors"
	"slices"

	"gh-safe/internal/exit"
)

// backupSuffix names the copy of a file from before the guard came into it.
// It is also how uninstall knows which keys were the user's.
const backupSuffix = ".gh-safe.bak"

// A Part is what a [Step] is about.
type Part string

// The parts of an installation.
const (
	Hook         Part = "hook"
	Instructions Part = "instructions"
	Manifest     Part = "manifest"
	Backup       Part = "backup"
)

// An Outcome is what becomes of a [Part].
type Outcome string

// The outcomes.
const (
	Added     Outcome = "added"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	Removed   Outcome = "removed"
	Kept      Outcome = "kept"
)

// A Step is one line of a plan, as the user sees it.
type Step struct {
	Agent   string // empty for a file that was named
	Part    Part
	Outcome Outcome
	Path    string
}

// A Plan is a set of changes that have not been made yet.
type Plan struct {
	Steps     []Step
	NextSteps []string // for the user, once the plan is applied

	opened []*file
	staged []*file // in the order of writing
}

// open reads each file once, however many links lead to it.
func (p *Plan) open(path string) (*file, error) {
	target := resolve(path)
	if i := slices.IndexFunc(p.opened, func(f *file) bool { return f.target == target }); i >= 0 {
		return p.opened[i], nil
	}
	f, err := readFile(path)
	if err != nil {
		return nil, err
	}
	p.opened = append(p.opened, f)
	return f, nil
}

func (p *Plan) stage(f *file) {
	if !slices.Contains(p.staged, f) {
		p.staged = append(p.staged, f)
	}
}

// edit plans one change to one file.
func (p *Plan) edit(agent string, part Part, path string, change func(*file) (Outcome, error)) (Outcome, error) {
	f, err := p.open(path)
	if err != nil {
		return "", err
	}
	outcome, err := change(f)
	if err != nil {
		return "", err
	}
	p.stage(f)
	p.Steps = append(p.Steps, Step{agent, part, outcome, path})
	return outcome, nil
}

// editWithBackup is edit, but also plans a backup if the change adds our part to an existing file.
func (p *Plan) editWithBackup(agent string, part Part, path string, change func(*file) (Outcome, error)) (Outcome, error) {
	backup, err := p.open(path + backupSuffix)
	if err != nil {
		return "", err
	}
	p.stage(backup)
	return p.edit(agent, part, path, func(f *file) (Outcome, error) {
		outcome, err := change(f)
		if outcome == Added && f.was.exists {
			backup.content = f.was
			backup.perm = 0o600 // settings may hold keys
			p.Steps = append(p.Steps, Step{agent, Backup, Added, backup.path})
		}
		return outcome, err
	})
}

// undo plans to take a part out. The backup goes too, unless it holds
// something that the file no longer does.
func (p *Plan) undo(agent string, part Part, path string, change func(f, backup *file) (Outcome, error)) error {
	f, err := p.open(path)
	if err != nil {
		return err
	}
	backup, err := p.open(path + backupSuffix)
	if err != nil {
		return err
	}
	outcome, err := change(f, backup)
	if err != nil {
		return err
	}
	if outcome == Removed {
		p.stage(f)
		p.Steps = append(p.Steps, Step{agent, part, Removed, path})
	}
	switch {
	case !backup.exists:
	case backup.content == f.content:
		backup.remove()
		p.stage(backup)
		p.Steps = append(p.Steps, Step{agent, Backup, Removed, backup.path})
	case outcome == Removed:
		p.Steps = append(p.Steps, Step{agent, Backup, Kept, backup.path})
	}
	return nil
}

// Apply makes the changes. If one fails, it takes back those before it.
func (p *Plan) Apply() error {
	changed := slices.DeleteFunc(slices.Clone(p.staged), func(f *file) bool { return f.content == f.was })
	for i, f := range changed {
		err := f.write(f.content)
		if err == nil {
			continue
		}
		failure := exit.Failed.Errorf("cannot write %s: %w", f.path, cause(err))
		for _, done := range slices.Backward(changed[:i]) {
			if err := done.write(done.was); err != nil {
				// Stop here, which keeps that file's backup.
				return failure.List("cannot restore " + done.path + ": " + cause(err).Error()).
					Hint("fix the cause, then run the same command again")
			}
		}
		return failure.Hint("no file was changed; check that you may write to its directory, and run this in a terminal, outside any agent's sandbox")
	}
	return nil
}

// cause leaves out the operation and the path, which our messages already give.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}
