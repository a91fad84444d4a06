package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/google/go-cmp/cmp"

	"gh-safe/internal/exit"
)

const (
	key      = "env: {ANTHROPIC_API_KEY: '${{ secrets.ANTHROPIC_API_KEY }}'}"
	readOnly = "permissions: {contents: read}"
	canWrite = "permissions: {contents: write}"
)

// oneJob returns a workflow whose only job has the given lines.
func oneJob(top string, lines ...string) string {
	body := strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n    ")
	return fmt.Sprintf("on: push\n%s\njobs:\n  agent:\n    %s\n", top, body)
}

func step(lines ...string) string { return "steps:\n  - " + strings.Join(lines, "\n    ") }

func check(t *testing.T, source string) *Report {
	t.Helper()
	r := new(Report)
	r.Add("a.yml", source)
	if len(r.unreadable) > 0 {
		t.Fatalf("%s\n%s", r.unreadable, source)
	}
	return r
}

func wantFindings(t *testing.T, want int, source string) {
	t.Helper()
	if r := check(t, source); len(r.Findings) != want {
		t.Errorf("want %d findings, got %+v in\n%s", want, r.Findings, source)
	}
}

func TestEveryWayToHoldAKey(t *testing.T) {
	for _, lines := range []string{
		key,
		"env: {K: '${{secrets.openai_api_key}}'}",
		"env:\n  K: ${{ secrets['CODEX_API_KEY'] }}",
		"env:\n  K: ${{ SECRETS . PROD_ANTHROPIC_KEY }}",
		"env:\n  K: ${{ secrets.AZURE_OPENAI_KEY }}",
		"env:\n  K: ${{ secrets.LLM_API_KEY }}",
		"env:\n  K: ${{ secrets.CLAUDE_MAX_OAUTH_TOKEN }}",
		"env:\n  K: ${{ secrets.GOOGLE_API_KEY }}",
		"env: {CLAUDE_CODE_USE_BEDROCK: 1}",
		"env:\n  K: ${{ github.ref == '}}' && secrets.GEMINI_API_KEY || '' }}",
		"env:\n  K: >-\n    ${{\n    secrets.ANTHROPIC_API_KEY\n    }}",
		"env:\n  ANTHROPIC_API_KEY: ${{ secrets.TEAM }}",
		"env:\n  ANTHROPIC_API_KEY: ${{ needs.vault.outputs.value }}",
		"env:\n  ANTHROPIC_API_KEY: op://ci/model/credential",
		"env:\n  COPILOT_GITHUB_TOKEN: ${{ secrets.COPILOT_GITHUB_TOKEN }}",
		"env:\n  COPILOT_GITHUB_TOKEN: ${{ secrets.COPILOT_PAT }}",
		"env:\n  ALL: ${{ toJSON(secrets) }}",
		"env:\n  ALL: ${{ join(secrets.*, ' ') }}",
		"strategy: {matrix: {key: [OPENAI_API_KEY]}}\nenv:\n  K: ${{ secrets[matrix.key] }}",
		"strategy: {matrix: {maker: [openai]}}\nenv:\n  K: ${{ secrets[format('{0}_API_KEY', matrix.maker)] }}",
		"container:\n  image: node\n  " + key,
		"container:\n  options: -e OPENAI_API_KEY=${{ secrets.TEAM }}",
		"services:\n  proxy:\n    " + key,
		step("run: claude -p go", key),
		step("run: claude --key ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}"),
		step(`run: echo "OPENAI_API_KEY=$(vault read key)" >> "$GITHUB_ENV"`),
		step(`run: OPENAI_API_KEY="$K" codex exec`, "env: {K: '${{ secrets.TEAM }}'}"),
		step("run: copilot -s -p go", "env: {GH_TOKEN: '${{ secrets.COPILOT_PAT }}'}"),
		step("run: npx @github/copilot --prompt go", "env: {GH_TOKEN: '${{ github.token }}'}"),
		step("uses: anthropics/claude-code-action@v1", "with: {use_bedrock: true}"),
		step("uses: OpenAI/Codex-Action@v1"),
		step("uses: acme/review@v1", "with: {openai-api-key: '${{ secrets.TEAM }}'}"),
		step("uses: ./.github/actions/agent", "with: {key: '${{ secrets.ANTHROPIC_API_KEY }}'}"),
		step("uses: hashicorp/vault-action@v3", "with: {secrets: 'ci/model key | ANTHROPIC_API_KEY'}"),
		"uses: acme/shared/.github/workflows/agent.yml@v1\nsecrets: inherit",
		"uses: acme/shared/.github/workflows/agent.yml@v1\nsecrets: {key: '${{ secrets.OPENAI_API_KEY }}'}",
		"uses: ./.github/workflows/missing.yml\nsecrets: inherit",
	} {
		wantFindings(t, 1, oneJob("", canWrite, lines))
		wantFindings(t, 0, oneJob("", readOnly, lines))
	}
}

func TestWhatIsNoKey(t *testing.T) {
	for _, lines := range []string{
		"# env: {ANTHROPIC_API_KEY: '${{ secrets.ANTHROPIC_API_KEY }}'}",
		"env: {CLAUDE_CODE_USE_BEDROCK: 0, K: '${{ secrets.GOOGLE_MAPS_API_KEY }}'}",
		"env: {ANTHROPIC_API_KEY: '', OPENAI_API_KEY: sk-test}",
		"env:\n  HAS_KEY: ${{ secrets.ANTHROPIC_API_KEY != '' }}",
		"env:\n  HAS_KEY: ${{ !!secrets.ANTHROPIC_API_KEY }}",
		"env:\n  HAS_KEY: ${{ secrets.ANTHROPIC_API_KEY && 'yes' || 'no' }}",
		"env:\n  NOTE: ${{ 'secrets.ANTHROPIC_API_KEY' }}",
		"env:\n  OUT: ${{ steps.secrets.outputs.ANTHROPIC_API_KEY_SET }} ${{ toJSON(needs.secrets) }}",
		"env:\n  ANTHROPIC_MODEL: ${{ vars.MODEL }}\n  OPENAI_BASE_URL: ${{ secrets.OPENAI_BASE_URL }}",
		"env:\n  CLAUDE_MAX_TOKENS: ${{ vars.MAX }}\n  MODEL_CACHE_KEY: ${{ steps.hash.outputs.value }}",
		"env:\n  HAS_OPENAI_KEY: ${{ needs.probe.outputs.found }}\n  MODEL_KEY: ${{ inputs.model }}",
		"outputs:\n  openai-key: ${{ steps.probe.outputs.found }}",
		"env:\n  NPM_TOKEN: ${{ secrets.NPM_TOKEN }}\n  STRIPE_API_KEY: ${{ secrets.STRIPE_API_KEY }}",
		"env:\n  GH_TOKEN: ${{ secrets.CLAUDE_GITHUB_TOKEN }}",
		"strategy: {matrix: {stage: [live]}}\nenv:\n  K: ${{ secrets[format('DEPLOY_{0}', matrix.stage)] }}",
		step("run: echo set secrets.ANTHROPIC_API_KEY first"),
		step(`run: test -z "$ANTHROPIC_API_KEY"`),
		step("run: gh issue edit 1 --add-assignee copilot", "env: {GH_TOKEN: '${{ secrets.COPILOT_PAT }}'}"),
		step("run: gh pr edit --add-reviewer copilot && mkdir -p out"),
		step("uses: anthropics/setup-tools@v1"),
		"uses: acme/shared/.github/workflows/release.yml@v1\nsecrets: {npm: '${{ secrets.NPM_TOKEN }}'}",
	} {
		wantFindings(t, 0, oneJob("", "permissions: write-all", lines))
	}
}

func TestPermissions(t *testing.T) {
	for _, tt := range []struct {
		workflow, job string
		want          int
	}{
		{"", "", 1},
		{"", "permissions:", 1},
		{"permissions: write-all", "", 1},
		{canWrite, "", 1},
		{readOnly, canWrite, 1},
		{"permissions: {}", "permissions: write-all", 1},
		{"", "permissions: {contents: read, id-token: write}", 1},
		{"", "permissions: {issues: 'write'}", 1},
		{"", "permissions: {a-scope-of-the-future: write}", 1},
		{"permissions: write-all", readOnly, 0},
		{canWrite, "permissions: {}", 0},
		{canWrite, "permissions: {issues: read}", 0},
		{"permissions: read-all", "", 0},
		{"", "permissions: {contents: none, copilot-requests: write, models: read}", 0},
	} {
		wantFindings(t, tt.want, oneJob(tt.workflow, tt.job, key))
	}
	wantFindings(t, 1, oneJob("", "permissions: {copilot-requests: write, issues: write}"))
	wantFindings(t, 1, oneJob("", "permissions: {models: read, issues: write}"))
	wantFindings(t, 0, oneJob("", "permissions: {models: none, issues: write}"))
}

func TestTokens(t *testing.T) {
	for lines, want := range map[string]int{
		step("run: git push https://me:${{ secrets.MINE }}@github.com/acme/widgets"):                     1,
		step("run: git push https://${T}@github.com/acme/widgets", "env: {T: '${{ secrets.MINE }}'}"):    1,
		step(`run: echo "${{ secrets.MINE }}" | gh auth login --with-token`):                             1,
		step("run: git fetch https://me:${{ github.token }}@github.com/acme/widgets"):                    0,
		step("run: gh pr list", "env: {GH_TOKEN: '${{ secrets.ANYTHING }}'}"):                            1,
		step("run: gh pr list", "env: {GITHUB_TOKEN: '${{ secrets.MINE || secrets.GITHUB_TOKEN }}'}"):    1,
		step("run: gh pr list", "env: {GH_TOKEN: '${{ needs.mint.outputs.token }}'}"):                    1,
		step("run: ./push", "env: {T: '${{ secrets.RELEASE_PAT }}'}"):                                    1,
		step("run: ./push", "env: {T: '${{ secrets.BOT_TOKEN }}'}"):                                      1,
		step("run: ./push", "env: {T: '${{ secrets.PERSONAL_ACCESS_TOKEN }}'}"):                          1,
		step("run: ./mint", "env: {K: '${{ secrets.CLAUDE_APP_PRIVATE_KEY }}'}"):                         1,
		step("run: git push https://x-access-token:${{ secrets.MINE }}@github.com/acme/widgets"):         1,
		step(`run: GH_TOKEN="${T}" gh pr list`, "env: {T: '${{ secrets.MINE }}'}"):                       1,
		step("uses: actions/checkout@v7", "with: {token: '${{ secrets.MINE }}'}"):                        1,
		step("uses: actions/checkout@v7", "with: {ssh-key: '${{ secrets.DEPLOY_KEY }}'}"):                1,
		step("uses: acme/a@v1", "with: {github-token: '${{ env.T }}'}", "env: {T: '${{ secrets.A }}'}"):  1,
		step("uses: acme/a@v1", "with:", `  mcp: '{"GITHUB_TOKEN": "${{ secrets.MINE }}"}'`):             1,
		step("uses: actions/create-github-app-token@v2", "with: {permission-contents: read}"):            1,
		step("uses: tibdex/github-app-token@v2"):                                                         1,
		step("run: copilot -p go", "env: {GH_TOKEN: '${{ secrets.MINE }}'}"):                             1,
		step("run: gh pr list", "env: {GH_TOKEN: '${{ github.token }}'}"):                                0,
		step("run: gh pr list", "env: {GH_TOKEN: '${{ secrets.github_token }}'}"):                        0,
		step(`run: GH_TOKEN=$GITHUB_TOKEN gh pr list`):                                                   0,
		step("uses: acme/a@v1", "with: {github_token: '${{ env.T }}'}", "env: {T: '${{github.token}}'}"): 0,
		step("uses: codecov/codecov-action@v5", "with: {token: '${{ secrets.CODECOV_TOKEN }}'}"):         0,
		step("run: ./notify", "env: {T: '${{ secrets.SLACK_BOT_TOKEN }}'}"):                              0,
		step("run: docker login", "env: {T: '${{ secrets.DOCKERHUB_PAT }}'}"):                            0,
		step("run: ./build", "env: {CACHE_PATH: '${{ secrets.CACHE_PATH }}'}"):                           0,
	} {
		wantFindings(t, want, oneJob(readOnly, key, lines))
		if !strings.Contains(lines, "copilot") {
			wantFindings(t, 0, oneJob(readOnly, lines))
		}
	}
}

func TestWorkflowEnv(t *testing.T) {
	wantFindings(t, 1, oneJob(key, canWrite))
	wantFindings(t, 1, oneJob("env: {GH_TOKEN: '${{ secrets.MINE }}'}", readOnly, key))
	wantFindings(t, 0, oneJob(key, canWrite, "env: {ANTHROPIC_API_KEY: ''}"))
	wantFindings(t, 0, oneJob(key, canWrite, "uses: acme/shared/.github/workflows/release.yml@v1"))
}

func TestAliasesAndSeparateJobs(t *testing.T) {
	r := check(t, heredoc.Doc(`
		on: push
		jobs:
		  think: &think
		    permissions: {contents: read}
		    env: &key
		      K: ${{ secrets.OPENAI_API_KEY }}
		  write:
		    permissions: &write
		      contents: write
		  both:
		    permissions: *write
		    env: *key
		  merged:
		    <<: *think
		    permissions: *write
		  copy: *think
	`))
	keys := []Evidence{{Place: Place{"a.yml", 6}, What: "secrets.OPENAI_API_KEY", IsSecret: true}}
	writes := []Evidence{{Place: Place{"a.yml", 9}, What: "contents: write"}}
	want := []Finding{
		{Place{"a.yml", 10}, "both", keys, writes, Excuse{}},
		{Place{"a.yml", 13}, "merged", keys, writes, Excuse{}},
	}
	if diff := cmp.Diff(want, r.Findings); diff != "" {
		t.Error(diff)
	}
}

func TestLineInsideAScript(t *testing.T) {
	r := check(t, oneJob("", canWrite, step("run: |", "  echo ${{ github.sha }}", "  true", "  use ${{ secrets.OPENAI_API_KEY }}")))
	if got := r.Findings[0].Keys[0].Line; got != 10 {
		t.Errorf("line = %d, want 10", got)
	}
}

func TestExcuses(t *testing.T) {
	const body = "    " + key + "\n"
	for jobs, want := range map[string]string{
		"  # gh-safe: allow keyless sign-in needs id-token\n  # and more\n  a:\n" + body: "keyless sign-in needs id-token",
		"  a: # gh-safe: allow: only labels\n" + body:                                    "only labels",
		"  a:\n    # gh-safe: allow -- only labels\n" + body:                             "only labels",
		"  # gh-safe: allow\n  a:\n" + body:                                              "",
		"  # gh-safe: allow REASON\n  a:\n" + body:                                       "",
		"  # gh-safe: allowed here\n  a:\n" + body:                                       "",
		"  # gh-safe: allow for b\n  b: {permissions: {}}\n  a:\n" + body:                "",
		"  a: {" + key + "}\n  # gh-safe: allow for b\n  b: {permissions: {}}\n":         "",
		"  b:\n    name: |\n      # gh-safe: allow in a script\n  a:\n" + body:           "",
	} {
		r := check(t, "on: push\njobs:\n"+jobs)
		all := append(r.Excused, r.Findings...) //nolint:gocritic // r is not used again
		if len(all) != 1 || all[0].Excuse.Reason != want || (r.Err() == nil) != (want != "") {
			t.Errorf("want the reason %q, got %+v in\n%s", want, all, jobs)
		}
	}
}

func TestLocalCalls(t *testing.T) {
	const (
		call       = "uses: ./.github/workflows/called.yml"
		passKey    = "secrets: {one: '${{ secrets.OPENAI_API_KEY }}'}"
		usesPassed = "env: {K: '${{ secrets.one }}'}"
		twoLanes   = "jobs:\n  think:\n    " + readOnly + "\n    " + key + "\n  write:\n    " + canWrite + "\n"
	)
	passToken := func(token string) string {
		return "secrets: {one: '${{ secrets.OPENAI_API_KEY }}', two: '${{ secrets." + token + " }}'}"
	}
	usesBoth := oneJob(readOnly, "env: {K: '${{ secrets.one }}', GH_TOKEN: '${{ secrets.two }}'}")
	for name, tt := range map[string]struct {
		caller, called string
		want           int
	}{
		"inherit, and the key meets the caller's write": {oneJob(canWrite, call, "secrets: inherit"), oneJob("", key), 1},
		"inherit, and no key is used":                   {oneJob(canWrite, call, "secrets: inherit"), oneJob("", "name: x"), 0},
		"the called workflow keeps the lanes apart":     {oneJob(canWrite, call, "secrets: inherit"), twoLanes, 0},
		"the caller only reads":                         {oneJob(readOnly, call, "secrets: inherit"), oneJob("", key), 0},
		"a key under another name":                      {oneJob(canWrite, call, passKey), oneJob("", usesPassed), 1},
		"a key that is not passed":                      {oneJob(canWrite, call), oneJob("", key), 0},
		"a key from the called job's environment":       {oneJob(canWrite, call), oneJob("", "environment: ai", key), 1},
		"all of the passed secrets":                     {oneJob(canWrite, call, passKey), oneJob("", "env: {A: '${{ toJSON(secrets) }}'}"), 1},
		"a personal token under another name":           {oneJob(readOnly, call, passToken("MINE")), usesBoth, 1},
		"the job's own token under another name":        {oneJob(readOnly, call, passToken("GITHUB_TOKEN")), usesBoth, 0},
		"a workflow that calls itself":                  {oneJob(canWrite, call, "secrets: inherit"), oneJob("", call, "secrets: inherit"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.WriteFile("called.yml", []byte(tt.called), 0o600); err != nil {
				t.Fatal(err)
			}
			wantFindings(t, tt.want, tt.caller)
		})
	}
}

func TestABrokenFileHidesNothing(t *testing.T) {
	dir := t.TempDir()
	for name, source := range map[string]string{"a.yml": "jobs: [", "b.YAML": oneJob("", key), "notes.md": "[", "off.yml": "# jobs:\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := Paths(dir)
	if exit.CodeOf(r.Err()) != exit.Refused || r.Workflows != 2 || len(r.unreadable) != 1 {
		t.Errorf("got %+v", r)
	}
	if err := Paths(filepath.Join(dir, "a.yml")).Err(); exit.CodeOf(err) != exit.Failed {
		t.Errorf("a broken file alone gives %v", err)
	}
}

func TestInheritedEnvIsBounded(t *testing.T) {
	var source strings.Builder
	source.WriteString("env: {A: " + strings.Repeat("a", 1<<20) + "}\njobs:\n")
	for i := range 20 {
		fmt.Fprintf(&source, "  job%d: {}\n", i)
	}
	r := new(Report)
	if r.Add("a.yml", source.String()); exit.CodeOf(r.Err()) != exit.Failed {
		t.Errorf("got %v", r.Err())
	}
}

// Whatever else a workflow holds, a job with both is found.
func FuzzAdd(f *testing.F) {
	f.Add("${{ secrets[format('{0}', a)].b }} A=${B} 'C': \"$(d)\"")
	f.Add("${{ secrets[ '")
	f.Add(oneJob("", key))
	f.Fuzz(func(t *testing.T, s string) {
		new(Report).Add("a.yml", s)
		r := new(Report)
		r.Add("a.yml", oneJob("", canWrite, key, step(fmt.Sprintf("run: %+q", s))))
		if len(r.unreadable)+len(r.Findings) != 1 {
			t.Errorf("got %+v", r)
		}
	})
}

func TestTheApprovalCheckRunsNoModel(t *testing.T) {
	wantFindings(t, 0, oneJob(canWrite, step("uses: anthropics/claude-code-action/agent-approval-check@v1")))
	wantFindings(t, 1, oneJob(canWrite, step("uses: anthropics/claude-code-action/base-action@v1")))
}

func TestAFindingSaysWhenItDependsOnASecret(t *testing.T) {
	token := step("run: agent", "env:", "  GH_TOKEN: ${{ secrets.GH_AW_GITHUB_TOKEN || secrets.GITHUB_TOKEN }}")
	for permissions, want := range map[string]bool{readOnly: true, canWrite: false} {
		var printed strings.Builder
		exit.Print(&printed, check(t, oneJob(permissions, key, token)).Err())
		if got := strings.Contains(printed.String(), "depends on such a secret being set"); got != want {
			t.Errorf("with %s, the finding is:\n%s", permissions, &printed)
		}
	}
}
