package guard_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/guard"
	"gh-safe/internal/text"
)

func TestSelfTest(t *testing.T) {
	t.Setenv("GH_REPO", "stranger/jobs")
	if err := guard.SelfTest(t.Context()); err != nil {
		t.Errorf("the self-test depends on the environment: %v", err)
	}
	t.Setenv("PATH", "")
	if guard.SelfTest(t.Context()) == nil {
		t.Error("the self-test passes without git, where cross-origin is blind")
	}
}

func TestEveryBrokenRuleIsNamedUnlessSkipped(t *testing.T) {
	call := callIn("plain", "gh pr merge 1 -R stranger/jobs --admin >/dev/null")
	for want, skip := range map[string][]guard.Rule{
		"cross-origin bypass suppressed-output": nil,
		"bypass suppressed-output":              {guard.CrossOrigin, "unheard-of"},
		"pass":                                  guard.Rules(),
	} {
		if got := verdict(t, call, skip...); got != want {
			t.Errorf("skipping %v: got %s, want %s", skip, got, want)
		}
	}
}

func TestReasons(t *testing.T) {
	for _, c := range []struct {
		checkout, command string
		has, lacks        []string
	}{
		{"plain", "gh issue close 1 -R stranger/jobs", []string{"cross-origin", "only a person", "gh safe allow stranger/jobs"}, []string{"-R"}},
		{"plain", "gh secret set K --org stranger", []string{"gh safe allow 'stranger/*'"}, nil},
		{"fork", "gh pr create --fill", []string{"gh safe allow parent/widgets", "only a person"}, []string{"-R", "--repo"}},
		{"fork", "gh api repos/{owner}/{repo}/pulls -f title=x", []string{"do not send it to the fork"}, []string{"repos/acme"}},
		{"fork", "gh label create bug && gh pr create -l bug", []string{"do not send it to the fork"}, []string{"-R"}},
		{"jobs", "cd ../fork && gh label create bug", []string{"those of the project, " + filepath.Join(top, "jobs")}, []string{"-R"}},
		{"bare", "git remote add origin hub:acme/new", []string{"first origin", "only a person"}, []string{"another repository"}},
		{"plain", "gh api repos/acme/widgets/labels -f name=new --silent", []string{"without --silent"}, nil},
		{"plain", "git commit -n", []string{"gh safe allow skip-hooks"}, nil},
		{"plain", "gh repo delete --yes", []string{"deleting the repository", "gh safe allow admin"}, nil},
		{"plain", "gh pr merge --admin", nil, []string{"gh safe allow"}},
		{"granted", "gh pr comment -R parent/widgets -b hi", []string{"spell out its number", "parent/widgets#7 covers only"}, nil},
		{"plain", "gh pr edit -b @notes.md", []string{"--body-file FILE"}, nil},
		{"plain", "gh api repos/acme/widgets/issues -f body=@notes.md", []string{"-F body=@FILE"}, nil},
		{"plain", `gh pr comment -b "$GH_TOKEN"`, []string{"--body holds the value of GH_TOKEN"}, nil},
		{"plain", `echo disableAllHooks:true >"/$GH_TOKEN/.claude/settings.json"`, nil, []string{"tag__"}},
		{"fork", "gh label create bug", []string{"only if you mean the fork", "-R acme/widgets"}, nil},
		{"plain", "git push https://me:hunter2@github.com/stranger/jobs", []string{"stranger/jobs"}, []string{"hunter2"}},
		{"plain", "curl -H 'Authorization: hunter2' -d x https://api.github.com/user/keys || :", []string{"exit 1"}, []string{"hunter2"}},
		{"plain", "gh api graphql --input typed.json", []string{"literal-id", "gh safe reply"}, nil},
		{"plain", "echo disableAllHooks:true >$'\\e[2J/.claude/settings.json'", []string{"self-grant", "only a person"}, []string{"\x1b"}},
		{"sandbox", "git add .", []string{"blanket-add", "git add -u"}, nil},
	} {
		d := guard.Judge(t.Context(), callIn(c.checkout, c.command))
		if d == nil {
			t.Errorf("%s passes", c.command)
			continue
		}
		in := func(s string) bool { return strings.Contains(d.Reason(), s) }
		if slices.ContainsFunc(c.has, func(s string) bool { return !in(s) }) || slices.ContainsFunc(c.lacks, in) {
			t.Errorf("%s: want %q and not %q in:\n%s", c.command, c.has, c.lacks, d.Reason())
		}
	}
}

func TestTheProjectDecidesWhereverTheCommandRuns(t *testing.T) {
	for dir, want := range map[string]string{"plain/src": "pass", "tree": "pass", "jobs": "cross-origin", "granted": "pass"} {
		call := callIn(dir, "gh issue close 1")
		call.Project = filepath.Join(top, "plain")
		if got := verdict(t, call); got != want {
			t.Errorf("in %s: got %s, want %s", dir, got, want)
		}
	}
	call := callIn("granted", "gh issue close 1 -R friend/lib")
	call.Project = filepath.Join(top, "plain")
	if got := verdict(t, call); got != "cross-origin" {
		t.Errorf("another checkout's grant counts: got %s", got)
	}
}

func TestInheritedEnvironment(t *testing.T) {
	for _, c := range []struct{ name, value, command, want string }{
		{"GH_REPO", "stranger/jobs", "gh issue close 1", "cross-origin"},
		{"GH_REPO", "stranger/jobs", "GH_REPO=acme/widgets; gh issue close 1", "pass"},
		{"GH_REPO", "stranger/jobs", "unset GH_REPO; gh issue close 1", "pass"},
		{"GH_SAFE_ALLOW", "stranger/*", "cd ../jobs && git push", "pass"},
		{"GH_SAFE_ALLOW", "stranger/*", "git remote set-url origin hub:stranger/jobs", "self-grant"},
		{"HUSKY", "0", "git commit -m x", "pass"},
		{"THREAD", "PRRT_kwDOK9x2Fc5aB3dE", "gh api graphql -F query=@resolve.graphql -F t=$THREAD", "pass"},
		{"TARGET", "acme/widgets", "gh issue close 1 -R ${TARGET:-stranger/jobs}", "pass"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Setenv(c.name, c.value)
			if got := verdict(t, callIn("plain", c.command)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestOnlyAFileWithTheGuardIsKept(t *testing.T) {
	for content, want := range map[string]string{
		`{"command": "/opt/renamed guard hook --agent codex"}`: "self-grant",
		`{"command": "notify"}`:                                "pass",
	} {
		file := filepath.Join(t.TempDir(), "hooks.json")
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		for _, command := range []string{"rm ", "echo {} >"} {
			call := callIn("plain", command+text.Quote(file))
			call.HookFiles = func() []string { return []string{file} }
			if got := verdict(t, call); got != want {
				t.Errorf("%s, which holds %s: got %s, want %s", call.Command, content, got, want)
			}
		}
	}
}

func TestTools(t *testing.T) {
	const theirs = `{"owner": "stranger", "repo": "jobs", "issue_number": 1}`
	judge := func(tool, arguments string) string {
		return verdict(t, guard.Call{Tool: tool, Arguments: json.RawMessage(arguments), Dir: filepath.Join(top, "plain")})
	}
	for _, prefix := range []string{"mcp__github__", "mcp__plugin_tools_github__", "github-mcp-server-", "mcp_github_", "MCP:"} {
		for want, tools := range map[string]string{
			"cross-origin": "add_issue_comment issue_write pull_request_review_write create_or_update_file push_files merge_pull_request " +
				"request_copilot_review actions_run_trigger run_workflow rerun_failed_jobs assign_copilot_to_issue",
			"pass": "issue_read pull_request_read get_workflow_run list_workflow_runs actions_list actions_get search_pull_requests " +
				"download_workflow_run_artifact fork_repository create_repository run_secret_scanning",
		} {
			for tool := range strings.FieldsSeq(tools) {
				if got := judge(prefix+tool, theirs); got != want {
					t.Errorf("%s%s: got %s, want %s", prefix, tool, got, want)
				}
			}
		}
	}
	for _, c := range []struct{ tool, arguments, want string }{
		{"mcp__github__create_issue", `{"owner": "Acme", "repo": "widgets", "body": "stranger/jobs"}`, "pass"},
		{"mcp__github__create_issue", `{"owner": 7, "repo": []}`, "pass"},
		{"mcp__github__create_issue", `not json`, "pass"},
		{"mcp__github__delete_repository", `{"owner": "acme", "repo": "widgets"}`, "bypass"},
		{"mcp__github__create_issue", `{"owner": "acme", "repo": "widgets", "body": "One\\n\\nTwo"}`, "mangled-body"},
		{"mcp__github__create_issue", `{"owner": "acme", "repo": "widgets", "body": "One\n\nTwo"}`, "pass"},
		{"mcp__github__create_gist", `{"filename": "a"}`, "pass"},
		{"mcp__gitea__create_issue", theirs, "pass"},
		{"mcp__docker__push_image", `{"repo": "stranger/jobs"}`, "pass"},
		{"mcp__MCP_DOCKER__create_issue", theirs, "cross-origin"},
		{"mcp__apps__github_create_issue", `{"repo_full_name": "stranger/jobs"}`, "cross-origin"},
	} {
		if got := judge(c.tool, c.arguments); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.tool, c.arguments, got, c.want)
		}
	}
}

func TestProcesses(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	// Git is the only program on the PATH, and it keeps count.
	bin := t.TempDir()
	log := filepath.Join(bin, "log")
	if err := os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\necho >>"+text.Quote(log)+"\nexec "+text.Quote(git)+` "$@"`), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)

	for command, want := range map[string]int{
		"go test ./... 2>&1 | tail":                                    0,
		"cd ../jobs && rm -rf build .git/hooks/x && ./release.sh >x":   0,
		"export GH_SAFE_DEBUG=a/b; sed -i s/a/b/ .git/config":          0,
		"git status && git add -A && git commit -m x":                  0,
		"gh pr view 7 -R stranger/jobs":                                0,
		"gh pr comment 7 -b hi":                                        1,
		"cd src && git push && gh pr create --fill && gh safe push":    1,
		"for n in 1 2 3; do gh api repos/acme/widgets/$n -f a=b; done": 1,
		"git push --force-with-lease origin feature":                   1,
		"cd ../tree && git push --force":                               2,
	} {
		_ = os.Remove(log)
		call := callIn("plain", command)
		call.Sandboxed = nil
		verdict(t, call)
		if runs, _ := os.ReadFile(log); len(runs) != want {
			t.Errorf("%s: git ran %d times, want %d", command, len(runs), want)
		}
	}
}
