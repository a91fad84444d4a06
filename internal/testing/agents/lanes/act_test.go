//go:build linux

package lanes

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/lanes/yamltree"
	"gh-safe/internal/testing/fakehub"
)

// standIns replace the actions that a workflow uses, which would need the network.
var standIns = map[string]string{
	"checkout": `git init -q && git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
git -c http.extraheader="Authorization: basic $(printf x-access-token:%s "$TOKEN" | base64 -w0)" fetch -q origin
git checkout -q --detach "$REF"`,
	"upload-artifact":   `mkdir -p "$ARTIFACTS/$GITHUB_RUN_ID/$NAME" && find "$FILE" -type f -exec cp {} "$ARTIFACTS/$GITHUB_RUN_ID/$NAME" \;`,
	"download-artifact": `mkdir -p "$FILE" && cp "$ARTIFACTS/$GITHUB_RUN_ID/$NAME"/* "$FILE"`,
}

// A run is one finished run of a workflow.
type run struct {
	*repository
	id      string
	log     string
	results string // such as "gate:success agent:skipped"
}

func (r *repository) comment(agent, author, body string) *run {
	return r.start(agent, "issue_comment", author, object{
		"action":  "created",
		"issue":   object{"number": r.Pull.Number, "state": "open", "pull_request": object{"url": r.Pull.URL()}},
		"comment": r.newComment(author, body),
	})
}

// newComment gives the comment that starts run N the id 10N.
func (r *repository) newComment(author, body string) object {
	return object{"id": 101 + r.runs, "body": body, "user": object{"login": author, "type": "User"}}
}

func (r *repository) pullRequest(headRepo string) object {
	return object{"number": r.Pull.Number, "head": object{"ref": r.Pull.Branch, "sha": r.Pull.Head(), "repo": object{"full_name": headRepo}}}
}

func (r *repository) push(agent, headRepo string) *run {
	return r.start(agent, "pull_request", owner, object{"action": "synchronize", "number": r.Pull.Number, "pull_request": r.pullRequest(headRepo)})
}

// start runs an agent's workflow to its end.
func (r *repository) start(agent, eventName, actor string, event object) *run {
	r.t.Helper()
	r.runs++
	run := &run{repository: r, id: strconv.Itoa(r.runs)}
	dir := filepath.Join(filepath.Dir(r.Home), "run"+run.id)
	file := ".github/workflows/gh-safe-" + agent + ".yml"
	workflow, err := yamltree.Parse(r.Read(file))
	r.check(err)
	jobs := workflow.Get("jobs")

	// act gives every job the same token, so the hub enforces each job's permissions.
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		job := strings.TrimPrefix(req.URL.Path, "/")
		r.permit(jobs.Get(job).Get("permissions"))
		if before := r.before[job]; before != nil {
			before()
		}
	}))
	defer hook.Close()

	event["repository"] = object{"full_name": repoName, "default_branch": "main"}
	r.Write(filepath.Join(dir, "event.json"), event.String())
	// Every step inherits act's own environment, which therefore has no token.
	args := slices.Concat([]string{"env", "-i", "HOME=" + dir, "JOB_HOOK=" + hook.URL, "ACT_DISABLE_VERSION_CHECK=1", "DOCKER_HOST=unix://" + dir + "/none"}, r.jobEnv,
		[]string{"act", eventName, "--workflows", file, "--eventpath", filepath.Join(dir, "event.json"), "--actor", actor},
		strings.Fields(`--json --platform ubuntu-24.04=-self-hosted --container-daemon-socket - --no-cache-server --action-offline-mode --no-skip-checkout`))
	for _, pair := range []string{"GITHUB_SERVER_URL=" + serverURL, "GITHUB_REPOSITORY=" + repoName, "GITHUB_RUN_ID=" + run.id} {
		args = append(args, "--env", pair)
	}
	for name, value := range r.secrets {
		args = append(args, "--secret", name+"="+value)
	}
	// Masking would hide a leak from the test.
	printed, _ := r.Try(append(append(args, "--insecure-secrets"), r.standInFlags(dir, r.Read(file))...)...)

	run.readLog(printed, jobs)
	r.t.Cleanup(func() {
		if r.t.Failed() && run.id == strconv.Itoa(r.runs) {
			r.t.Logf("run %s:\n%s\nthe servers got:\n%s", run.id, run.log, r.served())
		}
	})
	return run
}

func (r *repository) standInFlags(dir, workflow string) []string {
	var flags []string
	for name, script := range standIns {
		inputs := object{}
		for input := range strings.FieldsSeq("name path overwrite ref fetch-depth persist-credentials") {
			inputs[input] = object{}
		}
		env := object{"NAME": "${{ inputs.name }}", "FILE": "${{ inputs.path }}", "REF": "${{ inputs.ref }}", "TOKEN": "${{ github.token }}"}
		r.Write(filepath.Join(dir, name, "action.yml"), object{
			"name": name, "inputs": inputs, "runs": object{"using": "composite", "steps": []object{{"shell": "bash", "run": script, "env": env}}},
		}.String())
		if pin := regexp.MustCompile("actions/" + name + `@\w+`).FindString(workflow); pin != "" {
			flags = append(flags, "--local-repository", pin+"="+filepath.Join(dir, name))
		}
	}
	return flags
}

func (r *repository) permit(permissions yamltree.Node) {
	writes := func(scope string) bool { return permissions.Get(scope).Text == "write" }
	denied := slices.DeleteFunc(fakehub.Ops(), func(op fakehub.Op) bool {
		if op == fakehub.OpPush {
			return writes("contents")
		}
		return writes("pull-requests") || op == fakehub.OpComment && writes("issues")
	})
	r.Hub.Edit(func() { r.Hub.Denied = slices.Concat(denied, r.forbidden) })
}

func (r *run) readLog(printed string, jobs yamltree.Node) {
	var log strings.Builder
	results := map[string]string{}
	for line := range strings.Lines(printed) {
		var entry struct {
			Level, Msg, JobID, JobResult, Command string
			IsOutput                              bool `json:"raw_output"`
		}
		if json.Unmarshal([]byte(line), &entry) != nil {
			entry.Msg = line
		}
		// The rest is act's own account of each step, which repeats the step's script.
		if entry.IsOutput || entry.Command != "" || entry.Level != "info" {
			fmt.Fprintln(&log, strings.TrimRight(strings.ReplaceAll(entry.Msg, "\r", ""), "\n"))
		}
		if entry.JobResult != "" {
			results[entry.JobID] = entry.JobResult
		}
	}
	var all []string
	for _, job := range jobs.Fields {
		if results[job.Key] == "" {
			results[job.Key] = "skipped"
		}
		all = append(all, job.Key+":"+results[job.Key])
	}
	r.log, r.results = log.String(), strings.Join(all, " ")
}

// want checks how the jobs ended and all that they wrote, and returns the text
// of the last write.
func (r *run) want(results string, writes ...string) string {
	r.t.Helper()
	var got []string
	last := ""
	for _, write := range r.Hub.Writes() {
		got, last = append(got, strings.TrimSpace(string(write.Op)+" "+write.Place)), write.Body
	}
	r.Hub.ResetLogs()
	if r.results != results || !slices.Equal(got, writes) {
		r.t.Fatalf("got %s with %q,\nwant %s with %q", r.results, got, results, writes)
	}
	r.lacks(r.log+last, modelKey, jobToken)
	return last
}
