package cmd

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
	"gh-safe/internal/ui"
	"gh-safe/skills"
)

func newQuietRoot() *cobra.Command {
	return newRootCmd(&app{io: &ui.IO{Out: io.Discard, Err: io.Discard}})
}

func readFile(t *testing.T, name string) string {
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// visit calls f with cmd and every visible command under it.
func visit(cmd *cobra.Command, f func(*cobra.Command)) {
	f(cmd)
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			visit(sub, f)
		}
	}
}

func TestTheReferenceIsTheHelp(t *testing.T) {
	const name = "../docs/commands.md"
	var index, pages strings.Builder
	visit(newQuietRoot(), func(cmd *cobra.Command) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", cmd.CommandPath(), strings.ReplaceAll(cmd.CommandPath(), " ", "-"), cmd.Short)
		fmt.Fprintf(&pages, "\n## %s\n\n```text\n", cmd.CommandPath())
		if !cmd.HasSubCommands() {
			fmt.Fprintf(&pages, "%s\n\n", cmd.UseLine())
		}
		fmt.Fprintln(&pages, strings.TrimSpace(cmd.Long))
		if flags := cmd.LocalFlags().FlagUsages(); flags != "" {
			fmt.Fprint(&pages, "\n", flags)
		}
		fmt.Fprintf(&pages, "\n%s\n```\n", cmd.Example)
	})
	want := "# Commands\n\n<!-- Generated from the help by: script/test ./cmd -update -->\n\n| Command | Purpose |\n|---|---|\n" + index.String() + pages.String()

	if flag.Lookup("update").Value.String() == "true" {
		if err := os.WriteFile(name, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if readFile(t, name) != want {
		t.Errorf("%s is stale; run: script/test ./cmd -update", name)
	}
}

var (
	shellBlock = regexp.MustCompile("(?s)```(?:sh|console)\n(.*?)```")
	promptLine = regexp.MustCompile(`(?m)^ *\$ ((?:.*\\\n)*.*)$`)
	inlineCall = regexp.MustCompile("`(gh safe [^`]+)`")
	localLink  = regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`)
)

func pagesOfTheManual() []string {
	pages, _ := filepath.Glob("../docs/*.md")
	return append(pages, "../README.md", "../CHANGELOG.md")
}

func TestEveryCommandInTheDocsIsOneThatTheProgramTakes(t *testing.T) {
	for _, page := range pagesOfTheManual() {
		content := readFile(t, page)
		var scripts []string
		for _, match := range shellBlock.FindAllStringSubmatch(content, -1) {
			if !promptLine.MatchString(match[1]) {
				scripts = append(scripts, match[1])
			}
		}
		for _, match := range slices.Concat(promptLine.FindAllStringSubmatch(content, -1), inlineCall.FindAllStringSubmatch(content, -1)) {
			scripts = append(scripts, strings.ReplaceAll(match[1], `\|`, "|"))
		}
		for _, script := range scripts {
			if err := checkCalls(script); err != nil {
				t.Errorf("%s: %v in:\n%s", page, err, script)
			}
		}
	}
}

// checkCalls parses each call of gh safe in a script as the program would.
func checkCalls(script string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	anything := &expand.Config{
		Env:      expand.ListEnviron("PR=7"),
		CmdSubst: func(w io.Writer, _ *syntax.CmdSubst) error { _, err := fmt.Fprint(w, "7"); return err },
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) < 2 || call.Args[0].Lit() != "gh" || call.Args[1].Lit() != "safe" {
			continue
		}
		args, err := expand.Fields(anything, call.Args[2:]...)
		if err != nil {
			return err
		}
		cmd, rest, _ := newQuietRoot().Find(args)
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		if err := cmd.ParseFlags(rest); err != nil {
			return err
		}
		if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
			return errors.New("no such command")
		}
	}
	return nil
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pagesOfTheManual() {
		for _, link := range localLink.FindAllStringSubmatch(readFile(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestTheRunbookRuns(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	runbook := readFile(t, "../docs/runbook.md")
	if !strings.Contains(runbook, skills.Instructions()) {
		t.Error("the block to paste is not the one that guard install writes")
	}

	w := world.Enter(t)
	run := func(script string) string {
		out, err := exec.Command("sh", "-ec", script).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	w.Pull.AddThread("retry.go", 12, "This loop never ends.")
	w.Pull.AddThread("retry.go", 30, "Missing nil check.")
	w.Hub.After("requestCopilotCodeReview", 1, func() { w.Pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot)) })
	handle := run("gh safe threads --line 12 --json handle --jq '.[0].handle'")

	_, table, _ := strings.Cut(runbook, "\n## From GraphQL snippets")
	scripts := []string{shellBlock.FindAllStringSubmatch(runbook, -1)[1][1]} // one round; guard_instructions.txtar runs every block
	for _, match := range inlineCall.FindAllStringSubmatch(table, -1) {
		scripts = append(scripts, match[1])
	}
	for _, script := range scripts {
		run(strings.NewReplacer("HANDLE", handle, "LOGIN", fakehub.Reviewer).Replace(script))
	}

	var got []fakehub.Op
	for _, write := range w.Hub.Writes() {
		got = append(got, write.Op)
	}
	if want := "[request-review reply resolve unresolve reply resolve reply resolve comment request-review]"; fmt.Sprint(got) != want {
		t.Errorf("the runbook wrote %v, want %s", got, want)
	}
}
