package workflow_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/lanes/yamltree"
	"gh-safe/internal/testing/fakehub"
)

// A run plays GitHub Actions for one run of a workflow. Scripts run as they
// are written. Each job has its own directories and variables, and the hub
// refuses what the job's permissions do not cover.
type run struct {
	*repository
	id       string
	workflow yamltree.Node
	github   object
	attempt  int

	jobs    object // as the needs context shows them
	log     strings.Builder
	summary string
}

func (r *repository) start(agent, eventName, actor string, event object) *run {
	source, err := yamltree.ReadFile(filepath.Join(r.Checkout, ".github/workflows/gh-safe-"+agent+".yml"))
	r.check(err)
	workflow, err := yamltree.Parse(source)
	r.check(err)
	if !slices.ContainsFunc(workflow.Get("on").Fields, func(f yamltree.Field) bool { return f.Key == eventName }) {
		r.t.Fatalf("%s does not run on %s", agent, eventName)
	}

	r.runs++
	event["repository"] = object{"full_name": repoName, "name": "widgets", "owner": object{"login": "acme"}}
	event["sender"] = object{"login": actor}
	run := &run{repository: r, id: strconv.Itoa(r.runs), workflow: workflow, attempt: 1, jobs: object{}, github: object{
		"event": event, "event_name": eventName, "actor": actor, "triggering_actor": actor, "token": fakehub.Token,
		"repository": repoName, "sha": r.show("rev-parse", "main"), "ref_name": "main", "head_ref": r.Pull.Branch,
	}}
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("run %s:\n%s", run.id, &run.log)
		}
	})
	run.from(workflow.Get("jobs").Fields[0].Key)
	return run
}

// rerun runs a job again, and those that come after it.
func (r *run) rerun(job, actor string) {
	r.attempt++
	r.github["triggering_actor"] = actor
	r.from(job)
}

func (r *run) from(first string) {
	jobs := r.workflow.Get("jobs").Fields
	for _, job := range jobs[slices.IndexFunc(jobs, func(f yamltree.Field) bool { return f.Key == first }):] {
		if hook := r.before[job.Key]; hook != nil {
			hook()
		}
		r.jobs[job.Key] = r.job(job.Key, job.Value)
	}
}

// results returns a line such as "gate:success agent:skipped".
func (r *run) results() string {
	var all []string
	for _, job := range r.workflow.Get("jobs").Fields {
		all = append(all, job.Key+":"+show(r.jobs[job.Key].(object)["result"]))
	}
	return strings.Join(all, " ")
}

func (r *run) job(name string, job yamltree.Node) object {
	needs, ok := object{}, true
	job.Get("needs").Scalars("", func(_ string, needed yamltree.Node) {
		needs[needed.Text] = r.jobs[needed.Text]
		ok = ok && r.jobs[needed.Text].(object)["result"] == "success"
	})
	s := scope{"github": r.github, "needs": needs}
	if !s.allows(job.Get("if").Text, ok) {
		return object{"result": "skipped", "outputs": object{}}
	}

	r.permit(job.Get("permissions"))
	m := r.newMachine()
	steps, env := object{}, object{}
	s["steps"], s["env"], s["secrets"], s["runner"] = steps, env, r.secrets, object{"temp": m.path("temp")}
	for _, variable := range slices.Concat(r.workflow.Get("env").Fields, job.Get("env").Fields) {
		env[variable.Key] = s.expand(variable.Value.Text)
	}

	result := "success"
	for i, step := range job.Get("steps").Items {
		if !s.allows(step.Get("if").Text, result == "success") {
			continue
		}
		fmt.Fprintf(&r.log, "--- %s, step %d\n", name, i+1)
		r.write(m.path("output"), "")
		if err := m.step(s, step); err != nil {
			fmt.Fprintln(&r.log, err)
			if step.Get("continue-on-error").Text != "true" {
				result = "failure"
			}
		}
		outputs := object{}
		for line := range strings.Lines(r.read(m.path("output"))) {
			key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			outputs[key] = value
		}
		steps[step.Get("id").Text] = object{"outputs": outputs}
	}

	r.summary += r.read(m.path("summary"))
	outputs := object{}
	for _, output := range job.Get("outputs").Fields {
		outputs[output.Key] = s.expand(output.Value.Text)
	}
	return object{"result": result, "outputs": outputs}
}

func (r *run) permit(permissions yamltree.Node) {
	writes := func(scope string) bool { return permissions.Get(scope).Text == "write" }
	denied := slices.DeleteFunc(fakehub.Ops(), func(op fakehub.Op) bool {
		if op == fakehub.OpPush {
			return writes("contents")
		}
		return writes("pull-requests") || op == fakehub.OpComment && writes("issues")
	})
	r.Hub.Edit(func() { r.Hub.Denied = slices.Concat(denied, r.forbidden) })
}

// A machine is where one job runs.
type machine struct {
	*run
	dir string
}

func (r *run) newMachine() machine {
	m := machine{r, r.t.TempDir()}
	// A read-only checkout could not be cleared away.
	r.t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+w", m.dir).Run() })
	event, err := json.Marshal(r.github["event"])
	r.check(err)
	r.write(m.path("event.json"), string(event))
	r.write(m.path("summary"), "")
	r.write(m.path("path"), "")
	for _, dir := range []string{"home", "temp", "tmp", "workspace"} {
		r.check(os.Mkdir(m.path(dir), 0o700))
	}
	return m
}

func (m machine) path(name string) string { return filepath.Join(m.dir, name) }

func (m machine) step(s scope, step yamltree.Node) error {
	input := func(name string) string { return s.expand(step.Get("with").Get(name).Text) }
	artifact := filepath.Join(m.artifacts, m.id, input("name"))
	switch action, _, _ := strings.Cut(step.Get("uses").Text, "@"); action {
	case "actions/checkout":
		return m.bash(nil, `git init -q && git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
			git fetch -q "$1" '+refs/heads/*:refs/remotes/origin/*' && git checkout -q "$2"`, m.Repo.GitDir, input("ref"))
	case "actions/upload-artifact":
		return m.bash(nil, `mkdir -p "$2" && cp "$1" "$2"`, input("path"), artifact)
	case "actions/download-artifact":
		return m.bash(nil, `cp -R "$1" "$2"`, artifact, input("path"))
	case "":
		env := maps.Clone(s["env"].(object))
		for _, variable := range step.Get("env").Fields {
			env[variable.Key] = s.expand(variable.Value.Text)
		}
		return m.bash(env, step.Get("run").Text)
	default:
		panic("no stand-in for " + action)
	}
}

func (m machine) bash(env object, script string, args ...string) error {
	cmd := exec.Command("bash", append([]string{"-e", "-c", script, "step"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = m.path("workspace"), &m.log, &m.log
	cmd.Env = append(slices.DeleteFunc(m.env(), func(pair string) bool { return strings.HasPrefix(pair, "GH_TOKEN=") }),
		"PATH="+strings.Join(append(strings.Fields(m.read(m.path("path"))), m.searchPath), ":"),
		"HOME="+m.path("home"), "TMPDIR="+m.path("tmp"), "RUNNER_TEMP="+m.path("temp"),
		"GITHUB_ACTIONS=true", "GITHUB_SERVER_URL="+serverURL, "GITHUB_WORKSPACE="+cmd.Dir,
		"GITHUB_RUN_ID="+m.id, "GITHUB_RUN_ATTEMPT="+strconv.Itoa(m.attempt), "GITHUB_EVENT_PATH="+m.path("event.json"),
		"GITHUB_OUTPUT="+m.path("output"), "GITHUB_PATH="+m.path("path"), "GITHUB_STEP_SUMMARY="+m.path("summary"))
	for _, name := range []string{"actor", "triggering_actor", "event_name", "repository", "sha", "ref_name"} {
		cmd.Env = append(cmd.Env, "GITHUB_"+strings.ToUpper(name)+"="+show(m.github[name]))
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+show(value))
	}
	return cmd.Run()
}
