package workflow

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/step"
	"gh-safe/internal/text"
)

//go:embed workflow.yml.tmpl
var workflowTemplate string

// stepCommand starts the commands that exist for the generated workflows.
const stepCommand = "gh-safe workflow step "

// A view is what the template sees of an agent. Its methods write the shell
// scripts, where every value of the manifest goes through [quote].
type view struct {
	manifest.Agent
	install manifest.Install
}

// Render returns an agent's workflow.
func Render(install manifest.Install, agent manifest.Agent) (string, error) {
	return execute(workflowTemplate, view{agent, install})
}

func execute[T any](source string, data T) (string, error) {
	t, err := template.New("").Delims("<%", "%>").
		Funcs(template.FuncMap{"scalar": scalar, "list": list, "quoted": quoted, "multiline": isMultiline, "indent": indent}).Parse(source)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = t.Execute(&b, data)
	return b.String(), err
}

// scalar returns s as YAML, quoted only if it has to be.
func scalar(s string) (string, error) {
	out, err := yaml.Marshal(s)
	return strings.TrimSuffix(string(out), "\n"), err
}

// list returns a YAML list on one line.
func list(items []string) string {
	return "[" + strings.Join(mapped(items, quoted), ", ") + "]"
}

// quoted returns one line of text as YAML that may stand between brackets.
func quoted(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func isMultiline(s string) bool { return strings.Contains(s, "\n") }

// indent moves every line but the first, which the template has placed. It
// leaves no spaces on an empty line for an editor to take off again.
func indent(width int, s string) string {
	lines := strings.Split(s, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = strings.Repeat(" ", width) + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

func mapped(items []string, f func(string) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// flag returns " --name VALUE" for each value that is not empty.
func flag(name string, values ...string) string {
	var b strings.Builder
	for _, value := range values {
		if value != "" {
			fmt.Fprintf(&b, " --%s %s", name, quote(value))
		}
	}
	return b.String()
}

// quote escapes what would expand, since shellcheck takes that for a mistake
// between single quotes.
func quote(value string) string {
	if !strings.ContainsAny(value, "$`\\") {
		return text.Quote(value)
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(value) + `"`
}

func (v view) Header() string { return header(v.Name) }

// Runner is not the operator's to choose: on a machine that outlives a job, an
// agent could wait for the job that writes.
func (view) Runner() string { return "ubuntu-24.04" }

func (view) Actions() struct{ Checkout, Upload, Download string } {
	return struct{ Checkout, Upload, Download string }{
		"actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
		"actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1",
		"actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1",
	}
}

func (v view) Gated() bool   { return v.Trigger == manifest.Comment }
func (v view) Patches() bool { return v.Output == manifest.Patch }
func (v view) Reports() bool { return !v.Patches() || v.Gated() }

// head is the variable that holds the run's one commit.
func (v view) head() string {
	if v.OnPullRequest() {
		return `"$HEAD_SHA"`
	}
	return `"$GITHUB_SHA"`
}

// Ref is the same commit, for the checkout.
func (v view) Ref() string {
	if v.OnPullRequest() {
		return "'${{ env.HEAD_SHA }}'"
	}
	return "'${{ github.sha }}'"
}

// Install puts gh-safe on the PATH, once its checksum is the manifest's.
// Until the manifest names a release, the step shows what it will do, and fails.
func (v view) Install() string {
	pin, first := v.install, `cd "$(mktemp -d "$RUNNER_TEMP/bin.XXXXXX")"`
	if len(pin.Missing()) > 0 {
		pin = manifest.Install{Repository: "OWNER/gh-safe", Version: "VERSION", SHA256: "SHA256"}
		first = "echo '::error::Fill in install in " + manifest.Path + ", then run: gh safe workflow generate' && exit 1"
	}
	return fmt.Sprintf(`%s
gh release download %s --repo %s --pattern %s --output gh-safe
echo '%s  gh-safe' | sha256sum --check
chmod +x gh-safe && pwd >> "$GITHUB_PATH"`, first, pin.Version, pin.Repository, pin.Asset(), pin.SHA256)
}

func (v view) Gate() string {
	command := stepCommand + "relay gate" + flag("trigger", v.Mention) + flag("min-role", v.MinRole) +
		flag("allow-user", strings.Join(v.AllowUsers, ",")) + flag("phrase", v.Phrase)
	if v.OnIssues {
		return command + " --issues"
	}
	return command
}

// Apply gives each comment a branch of its own, so that a second change never
// replaces the first.
func (v view) Apply() string {
	var destination string
	switch {
	case v.OnIssues:
		destination = `${PR:+--pr "$PR"} --name "` + v.Name + `-${PR:+pr}$NUMBER-$COMMENT"`
	case v.Gated():
		destination = `--pr "$PR" --name "` + v.Name + `-pr$PR-$COMMENT"`
	case v.OnPullRequest():
		destination = `--pr "$PR" --name "` + v.Name + `-pr$PR"`
	default:
		destination = `--base "$GITHUB_REF_NAME" --name ` + v.Name
	}
	if direct := "--push-to-pr --expect-head " + v.head(); v.PushToPR && v.OnIssues {
		destination += " ${PR:+" + direct + "}"
	} else if v.PushToPR {
		destination += " " + direct
	}
	command := fmt.Sprintf(`%srelay patch apply "$RUNNER_TEMP/%s"`, stepCommand, step.PatchFile)
	if v.Check != "" {
		command += fmt.Sprintf(` --failed-check "$RUNNER_TEMP/%s"`, step.FailedCheckFile)
	}
	return command + " \\\n  " + destination + flag("allow-path", v.AllowPaths...)
}

func (v view) Answer() string {
	run := fmt.Sprintf(`%s "$RUNNER_TEMP/report/%s"`, v.Name, step.ReportFile)
	post := stepCommand + "post " + run
	switch {
	case v.Output == manifest.Review:
		return post + ` --pr "$PR" --review "$HEAD_SHA"`
	case v.OnIssues:
		return post + ` ${PR:+--pr "$PR"} --issue "$NUMBER"`
	case v.OnPullRequest():
		return post + ` --pr "$PR"`
	case v.Issue != 0:
		return post + " --issue " + strconv.Itoa(v.Issue)
	}
	return stepCommand + "answer " + run + ` >> "$GITHUB_STEP_SUMMARY"`
}
