package workflow

// The methods in this file write the steps of the job that has the model key.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/lanes/engine"
	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/step"
	"gh-safe/internal/secret"
)

// Secrets returns the repository secrets that an agent needs.
func Secrets(agent manifest.Agent) []manifest.Secret {
	if usual := engine.Of(agent.Engine).Secret; len(agent.Secrets) == 0 && usual != "" {
		return []manifest.Secret{{Name: usual}}
	}
	return agent.Secrets
}

// twoModes reports whether the gate chooses between reading and writing.
func (v view) twoModes() bool { return v.Gated() && v.Patches() }

// JobMinutes leaves a job with a check enough time for each step to reach its own
// limit. A job that ran out of time during the check would lose the patch.
func (v view) JobMinutes() int {
	const forOtherSteps = 15
	if v.Check == "" {
		return v.TimeoutMinutes
	}
	steps := 2
	if v.Setup != "" {
		steps++
	}
	return min(steps*v.TimeoutMinutes+forOtherSteps, manifest.MaxTimeout)
}

// Tools returns the commands that install what the job runs. They come before
// the checkout, so that nothing in it has a say.
func (v view) Tools() string {
	var lines []string
	if v.Confined || v.Gated() || !v.Patches() {
		// The update fails if any of the runner's many sources is down, so only the install counts.
		// Ubuntu's AppArmor keeps an ordinary user from making the sandbox's namespaces.
		lines = append(lines, "sudo apt-get update -qq || true; sudo apt-get install -qq bubblewrap",
			"sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0")
	}
	if e := engine.Of(v.Engine); e.Package != "" {
		lines = append(lines, "npm install --global "+e.Package+"@"+cmp.Or(v.EngineVersion, e.Version))
	}
	return strings.Join(lines, "\n")
}

func (v view) Prepare() string {
	command := stepCommand + "prepare " + v.Name + ` --mode "$MODE"`
	switch {
	case v.OnIssues:
		return command + ` ${PR:+--pr "$PR"}`
	case v.OnPullRequest():
		return command + ` --pr "$PR"`
	}
	return command
}

// sampleSecret stands for a value that only the job will know.
const sampleSecret = "0123456789abcdef"

type secretVariable struct{ Name, Secret string }

func (v view) SecretVariables() []secretVariable {
	var env []secretVariable
	for _, stored := range Secrets(v.Agent) {
		name := engine.Of(v.Engine).Variable(stored.Name)
		env = append(env, secretVariable{name, stored.Name})
		// An unconfined engine could put a secret into the patch, and patch create
		// knows a secret by its variable's name.
		if !v.Confined && v.Patches() && len(secret.From([]string{name + "=" + sampleSecret})) == 0 {
			env = append(env, secretVariable{name + "_SECRET", stored.Name})
		}
	}
	return env
}

// Script runs the engine. For an unconfined one it makes the patch too, in the
// step that has the secrets to look for.
func (v view) Script() string {
	e := engine.Of(v.Engine)
	script := stepCommand + `agent --mode "$MODE"`
	if v.Engine != manifest.Command {
		script += flag("engine", string(v.Engine))
	} else if v.Confined {
		script += " --confine"
	}
	for _, s := range Secrets(v.Agent) {
		script += flag("secret", strings.TrimSuffix(e.Variable(s.Name)+"="+s.Host, "="))
	}
	script += flag("host", v.Hosts...) + " -- \\\n  " + e.Command + flag("model", v.Model)

	switch {
	case e.ToolsFlag != "" && v.twoModes():
		return fmt.Sprintf(`if [ "$MODE" = write ]; then tools=%s; else tools=%s; fi`+"\n"+`%s %s "$tools"`, e.WriteTools, e.ReadTools, script, e.ToolsFlag)
	case e.ToolsFlag != "" && v.Patches():
		return script + " " + e.ToolsFlag + " " + e.WriteTools
	case e.ToolsFlag != "":
		return script + " " + e.ToolsFlag + " " + e.ReadTools
	case v.Confined || !v.Patches():
		return script
	}
	script += "\n"
	if v.twoModes() {
		script += `[ "$MODE" != write ] || `
	}
	return script + stepCommand + "relay patch create" + v.patchFlags() + " \\\n" +
		fmt.Sprintf(`  --body-file "$RUNNER_TEMP/%s" --output "$RUNNER_TEMP/%s"`, step.ReportFile, step.PatchFile)
}

func (v view) patchFlags() string {
	return " --base " + v.head() + flag("title", v.Title) +
		flag("exclude", slices.Concat(engine.Of(v.Engine).Leftovers, v.Exclude)...) + flag("allow-path", v.AllowPaths...)
}

func (v view) TakePatch() string { return stepCommand + "patch --" + v.patchFlags() }

func (v view) RunCheck() string {
	return fmt.Sprintf(`%scheck --timeout %dm%s -- "$SCRIPT"`, stepCommand, v.TimeoutMinutes, flag("host", v.Hosts...))
}

// IfReady is the condition of the steps that need a task, if they have one.
func (v view) IfReady() string {
	if v.Trigger == manifest.PullRequest {
		return "steps.task.outputs.ready"
	}
	return ""
}

// IfWriting is the condition of the steps that handle the patch, if they have one.
func (v view) IfWriting() string {
	if v.Gated() {
		return "env.MODE == 'write'"
	}
	return v.IfReady()
}

// AgentResult is the result of the last step that ran.
func (v view) AgentResult() string {
	var results []string
	for _, s := range []struct {
		id     string
		exists bool
	}{{"check", v.Check != ""}, {"patch", v.Confined && v.Patches()}, {"agent", true}, {"setup", v.Setup != ""}, {"task", true}} {
		if s.exists {
			results = append(results, "steps."+s.id+".outputs.result")
		}
	}
	return "${{ " + strings.Join(results, " || ") + " }}"
}

type upload struct{ Name, Path, If string }

func (v view) Uploads() []upload {
	var uploads []upload
	if v.Reports() {
		uploads = append(uploads, upload{"report", step.ReportFile, v.IfReady()})
	}
	if v.Patches() {
		uploads = append(uploads, upload{step.PatchArtifact, step.PatchArtifact, v.IfWriting()})
	}
	return uploads
}
