package effect

import (
	"cmp"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
)

const safeFlags argv.Syntax = "help,h repo,R= body,b= body-file,F= thread= path= line= match= author= reason= reviewer= file= " +
	"timeout= interval= json= jq,q= template,t= base,B= pr= name= expect-head= allow-path= agent= skip= instructions= plugin= " +
	"failed-check= title= head= despite= sticky= since= for= allow="

// safe follows gh safe's own commands.
func (a *Analysis) safe(c *shell.Command, args []string) {
	if len(args) > 0 && args[0] == "run" {
		a.safeRun(c, safeFlags.ParseLeading(args[1:]))
		return
	}
	line := safeFlags.Parse(args)
	if line.On("help") || line.On("dry-run") {
		return
	}
	name := line.Operand(0)
	if name == "guard" || name == "patch" {
		name += " " + line.Operand(1)
	}
	switch name {
	case "allow":
		if len(line.Operands) > 1 && !line.On("revoke") {
			a.add(Grant{"gh safe allow"})
		}
	case "guard uninstall":
		a.add(Uninstall{"gh safe guard uninstall"})
	case "guard install":
		if line.Value("skip") != "" && !line.Has("plugin", "instructions") {
			a.add(Uninstall{"gh safe guard install --skip"})
		}
	case "reply", "resolve", "unresolve", "comment", "request-review", "batch", "push", "patch apply",
		"create", "merge", "review", "edit-comment", "delete-comment":
		write := Write{Command: "gh safe " + name, Targets: a.safeTargets(c, line), Texts: flagTexts(c, line), ChecksItself: true, Run: c}
		if name == "patch apply" {
			write.Texts = nil // a patch may remove a secret, and has its own check
		}
		write.addID(line.Value("thread"))
		a.add(write)
	}
}

// safeRun follows `gh safe run`, whose flags end where the command starts.
func (a *Analysis) safeRun(c *shell.Command, line argv.Line) {
	if line.On("help") {
		return
	}
	if line.Has("allow") {
		a.add(Grant{"gh safe run --allow"})
	}
	c.Exec(line.Operands)
}

// safeTargets returns where a gh safe command writes. Unlike gh, it defaults to origin
// even in a fork.
func (a *Analysis) safeTargets(c *shell.Command, line argv.Line) []Target {
	if targets, found := linked(append(line.Values("thread", "pr"), line.Operands...)...); found {
		return targets
	}
	name := cmp.Or(line.Value("repo"), getenv(c, "GH_REPO"))
	if name == "" {
		return a.originTarget(c)
	}
	host := ghHost(c)
	if checkout := a.place(c.Dir).checkout(); checkout != nil {
		host = checkout.Host()
	}
	return numbered(named(name, host), itemNumber(line.Operand(1)))
}
