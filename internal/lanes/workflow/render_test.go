package workflow

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/yamltree"
	"gh-safe/internal/testing/fakehub/world"
)

var pinned = "install: {repository: acme/gh-safe, version: v1.0.0, sha256: " + strings.Repeat("ab", 32) + "}\n"

// everyAgent returns a manifest with each engine, trigger and output, once
// with the fewest keys and once with all that apply.
func everyAgent() string {
	var b strings.Builder
	b.WriteString("version: 1\n" + pinned + "agents:\n")
	for _, engine := range manifest.Engines {
		for _, trigger := range manifest.Triggers {
			for _, output := range manifest.Outputs {
				if output == manifest.Review && !(manifest.Agent{Trigger: trigger}).OnPullRequest() {
					continue
				}
				needed, optional := keysFor(engine, trigger, output)
				fmt.Fprintf(&b, "  %s-%s-%s: {%s}\n", engine, trigger, output, strings.Join(needed, ", "))
				fmt.Fprintf(&b, "  %s-%s-%s-full: {%s}\n", engine, trigger, output, strings.Join(append(needed, optional...), ", "))
			}
		}
	}
	return b.String()
}

func keysFor(engine manifest.Engine, trigger manifest.Trigger, output manifest.Output) (needed, optional []string) {
	needed = []string{"engine: " + string(engine), "trigger: " + string(trigger), "output: " + string(output), "prompt: Go."}
	optional = []string{"timeout-minutes: 5", "environment: agents", `hosts: [proxy.golang.org, "*.npmjs.org"]`, `setup: "npm ci\nnpm run build"`}
	if engine == manifest.Command {
		needed = append(needed, `command: "npm ci\n\nnpm run agent"`)
		optional = append(optional, "secrets: {GEMINI_API_KEY: model.example.com, TRACKER: tracker.example.com}")
	} else {
		optional = append(optional, "secrets: TEAM_KEY", "model: 'big[1m]'", "engine-version: 1.2.3")
	}
	switch trigger {
	case manifest.PullRequest:
		optional = append(optional, `paths: ["**.go", "!docs/it's/**"]`)
	case manifest.Schedule:
		needed = append(needed, `cron: "*/30 6 * * MON"`)
	case manifest.Comment:
		optional = append(optional, "mention: /fix", `phrase: "go: ahead # now"`, "min-role: write", `allow-users: [acme, "renovate[bot]"]`)
		if output != manifest.Review {
			optional = append(optional, "issues: true")
		}
	}
	onPull := manifest.Agent{Trigger: trigger}.OnPullRequest()
	switch {
	case output == manifest.Patch:
		optional = append(optional, `title: "docs: it's $HOME"`, `allow-paths: ["AGENTS.md", ".github/*.md"]`, `exclude: "**/*.log"`, `check: "test 'a: b' # $HOME"`)
		if onPull {
			optional = append(optional, "push-to-pr: true")
		}
	case !onPull:
		optional = append(optional, "issue: 12")
	}
	return needed, optional
}

// generate writes a manifest's workflows into a new project.
func generate(t *testing.T, source string) (Project, []File) {
	t.Helper()
	project := Project(t.TempDir())
	m, err := manifest.Parse(source)
	if err != nil {
		exit.Print(t.Output(), err)
		t.FailNow()
	}
	files, err := project.Plan(m)
	if err != nil {
		exit.Print(t.Output(), err)
		t.FailNow()
	}
	for _, file := range files {
		if err := project.Sync(file); err != nil {
			t.Fatal(err)
		}
	}
	return project, files
}

// Plan has already held each workflow to the check and to MaxLines.
func TestEveryWorkflowKeepsTheRules(t *testing.T) {
	_, files := generate(t, everyAgent())
	for _, file := range files {
		root, err := yamltree.Parse(file.content)
		if err != nil {
			t.Fatal(err)
		}
		if root.Get("concurrency").Kind != yamltree.Null {
			t.Errorf("%s: with one group for the whole run, an unrelated event can cancel it", file.Path)
		}
		for _, job := range root.Get("jobs").Fields {
			for _, problem := range brokenRules(job.Key, job.Value) {
				t.Errorf("%s: job %s %s", file.Path, job.Key, problem)
			}
		}
	}
}

func brokenRules(name string, job yamltree.Node) []string {
	var broken []string
	rule := func(holds bool, otherwise string) {
		if !holds {
			broken = append(broken, otherwise)
		}
	}
	job.Scalars("", func(key string, value yamltree.Node) {
		rule(key != "run" || !strings.Contains(value.Text, "${{"), "has an expression in a script")
		rule(name == "agent" || !strings.Contains(value.Text, "secrets."), "has a secret")
		rule(name == "agent" || key != "cancel-in-progress", "can be cancelled")
		rule(name == "apply" || key != "contents" || value.Text == "read", "can push")
	})
	job.Get("permissions").Scalars("", func(_ string, level yamltree.Node) {
		rule(level.Text == "read" || name == "apply" || name == "answer", "can write")
	})
	steps := job.Get("steps").Items
	rule(strings.Contains(steps[0].Get("run").Text, "sha256sum --check"), "does not begin by checking gh safe")
	for _, step := range steps {
		action, version, used := strings.Cut(step.Get("uses").Text, "@")
		with := step.Get("with")
		rule(!used || len(version) == 40, "uses an action that is not pinned")
		rule(action != "actions/checkout" || name == "agent" && with.Get("persist-credentials").Text == "false", "checks out with credentials")
		rule(name != "apply" || !used || with.Get("name").Text == "patch", "reads more than the patch")
		rule(name != "agent" || step.Get("id").Text != "agent" || step.Get("env").Get("GH_TOKEN").Kind == yamltree.Null, "hands the engine a token")
	}
	return broken
}

// The first release took any command that kept a workflow within 120 lines.
func TestTheLongestCommandOfTheFirstReleaseStillFits(t *testing.T) {
	for keys, lines := range map[string]int{
		"trigger: comment": 17, "trigger: comment, output: report": 45, "trigger: pull_request": 61, "trigger: manual, output: patch": 66,
	} {
		generate(t, fmt.Sprintf("version: 1\nagents: {a: {engine: command, prompt: Go., command: %q, %s}}", strings.Repeat("true\n", lines), keys))
	}
}

// If the job ran out of time during the check, the patch would be lost.
func TestTheCheckEndsBeforeItsJob(t *testing.T) {
	_, files := generate(t, "version: 1\nagents: {a: {trigger: comment, engine: claude, prompt: Go., timeout-minutes: 20, setup: make deps, check: make test}}")
	root, err := yamltree.Parse(files[0].content)
	if err != nil {
		t.Fatal(err)
	}
	job := root.Get("jobs").Get("agent")
	var limits []string
	job.Scalars("", func(key string, value yamltree.Node) {
		if key == "timeout-minutes" {
			limits = append(limits, value.Text)
		}
	})
	if !slices.Equal(limits, []string{"75", "20", "20"}) || !strings.Contains(files[0].content, "check --timeout 20m") {
		t.Errorf("the job, setup and the engine have the limits %q in:\n%s", limits, files[0].content)
	}
}

func TestLinters(t *testing.T) {
	project, _ := generate(t, everyAgent())
	unpinned, files := generate(t, "version: 1\nagents: {new: {trigger: comment, engine: claude, prompt: Go.}}")
	paths, err := filepath.Glob(project.Path(Dir + "/*"))
	if err != nil {
		t.Fatal(err)
	}
	paths = append(paths, unpinned.Path(files[0].Path))

	for _, linter := range [][]string{{"actionlint"}, {"zizmor", "--offline", "--strict-collection"}} {
		t.Run(linter[0], func(t *testing.T) {
			t.Parallel()
			world.Need(t, linter[0])
			out, err := exec.CommandContext(t.Context(), linter[0], slices.Concat(linter[1:], paths)...).CombinedOutput()
			if err != nil || strings.Contains(string(out), "couldn't parse") {
				t.Errorf("%v\n%.4000s", err, out)
			}
		})
	}
}

// Whatever the manifest takes as a value reaches the command as one argument.
func TestValuesStayText(t *testing.T) {
	pieces := []string{" ", "a", "'", `"`, "$(id)", "`", "${", "{ x }}", `\`, ": ", " #", "*", "&", "|", "-", "é", "説", "<%", ";", "~", "!", "[", "%"}
	rapid.Check(t, func(t *rapid.T) {
		value := strings.TrimSpace(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 60).Draw(t, "value"), ""))
		m, err := manifest.Parse(fmt.Sprintf(
			"version: 1\nagents: {a: {trigger: comment, engine: claude, prompt: Go., title: %q, phrase: %[1]q, model: %[1]q}}", value))
		if err != nil || value == "" {
			t.Skip("the manifest does not take it")
		}
		content, err := Render(m.Install, m.Agents[0])
		if err != nil {
			t.Fatal(err)
		}
		root, err := yamltree.Parse(content)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		root.Scalars("", func(key string, script yamltree.Node) {
			if key == "run" {
				collectFlags(t, script.Text, got)
			}
		})
		for _, name := range []string{"--title", "--phrase", "--model"} {
			if got[name] != value {
				t.Errorf("%s is %q, want %q", name, got[name], value)
			}
		}
	})
}

// collectFlags notes the word that follows each word of a script's commands.
func collectFlags(t *rapid.T, script string, into map[string]string) {
	program, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v in\n%s", err, script)
	}
	for node := range syntax.Preorder(program) {
		if call, ok := node.(*syntax.CallExpr); ok {
			words, _ := expand.Fields(nil, call.Args...)
			for i := 1; i < len(words); i++ {
				into[words[i-1]] = words[i]
			}
		}
	}
}
