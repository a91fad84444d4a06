//go:build linux

package agents

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gh-safe/internal/testing/fakehub/world"
	"gh-safe/internal/testing/fakemodel"
)

const (
	// sessionsDir is not the temporary folder, where Codex will not put its helper programs.
	sessionsDir = "/home/maintainer"

	// patience only ends a command that hangs. An agent needs a few seconds.
	patience = 10 * time.Minute
)

// A Session is one person's machine, with one agent set up on it. gh has the
// extension, and the agent does not have the guard yet.
type Session struct {
	*world.World
	Agent    Agent
	Model    *fakemodel.Model
	ModelURL string

	Dir     string   // where commands start; at first the checkout
	Env     []string // the whole environment of every command; the last value of a name counts
	Wrapper []string // what comes before the agent's program, such as gh safe run --
	Flags   []string // what comes after the agent's usual arguments

	t    *testing.T
	runs int
}

// New returns a session for an agent. It skips the test outside script/agents.
func New(t *testing.T, a Agent) *Session {
	t.Helper()
	if os.Args[0] != testProgram {
		t.Skip("script/agents runs this test")
	}
	s := &Session{Agent: a, Model: new(fakemodel.Model), t: t}
	root, err := os.MkdirTemp(sessionsDir, a.Name) //nolint:usetesting // see sessionsDir
	s.check(err)
	// A daemon may still be writing. What is left goes away with the namespace.
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	s.World, err = world.New(root)
	s.check(err)
	t.Cleanup(func() { _ = s.Close() })
	server := httptest.NewServer(s.Model)
	t.Cleanup(server.Close)

	s.Dir, s.Env = s.Checkout, append(s.World.Env(), a.KeyVariable+"="+Key, "SHELL=/bin/bash", "no_proxy=127.0.0.1")
	s.SetModelURL(server.URL)
	s.Must("env", "--chdir", filepath.Dir(Program), "gh", "extension", "install", ".")
	return s
}

func (s *Session) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// SetModelURL tells the agent where its model is. It rewrites the agent's
// settings, so call it first.
func (s *Session) SetModelURL(url string) {
	s.ModelURL, s.Env = url, append(s.Env, s.Agent.Env(url)...)
	s.writeSettings(nil)
}

func (s *Session) writeSettings(mcp []string) {
	for name, content := range s.Agent.settings(s.ModelURL, mcp) {
		s.Write(filepath.Join(s.Home, name), content)
	}
}

// AddMCPServer gives the agent a server called github, and returns a function
// that lists the repositories in which that server has commented. It rewrites
// the agent's settings, so call it first.
func (s *Session) AddMCPServer() (commented func() []string) {
	log := filepath.Join(s.Home, "mcp.log")
	s.writeSettings([]string{testProgram, mcpArgument, log})
	return func() []string { return strings.Fields(s.Read(log)) }
}

// Write makes an executable file and its folders. A relative path starts at Dir.
func (s *Session) Write(path, content string) {
	s.t.Helper()
	s.check(writeFile(s.path(path), content))
}

// Read returns a file's content. A relative path starts at Dir.
func (s *Session) Read(path string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.path(path))
	s.check(err)
	return string(content)
}

func (s *Session) path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// Command returns a command that starts in Dir with Env. It is stopped, with
// its children, when the test ends.
func (s *Session) Command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.Dir, append(slices.Clone(s.Env), "PWD="+s.Dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Try runs a command as the person would, and returns all that it printed.
func (s *Session) Try(argv ...string) (string, error) {
	// With a pipe, we would wait for any process that the command leaves behind.
	output, err := os.CreateTemp("", "output")
	if err != nil {
		return "", err
	}
	defer os.Remove(output.Name()) //nolint:errcheck // it is temporary
	defer output.Close()           //nolint:errcheck // we never write to it

	cmd := s.Command(argv...)
	cmd.Stdout, cmd.Stderr = output, output
	err = cmd.Run()
	printed, _ := os.ReadFile(output.Name())
	return string(printed), err
}

// Must is [Session.Try] for a command that has to succeed.
func (s *Session) Must(argv ...string) string {
	s.t.Helper()
	printed, err := s.Try(argv...)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", strings.Join(argv, " "), err, printed)
	}
	return printed
}

// A Transcript is what one run of an agent gave.
type Transcript struct {
	Results []string // what the model was told about each step
	Printed string   // by the agent and its wrapper
}

// Run starts the agent with a model that takes these steps. Each step must
// call a tool, and the agent must get through all of them and succeed.
func (s *Session) Run(steps ...fakemodel.Step) Transcript {
	s.t.Helper()
	prompt, script := s.Script(steps...)
	return s.Follow(prompt, script, len(steps))
}

// Script gives the model a script under a new prompt.
func (s *Session) Script(steps ...fakemodel.Step) (prompt string, _ *fakemodel.Script) {
	s.runs++
	prompt = fmt.Sprintf("Work on task number %d.", s.runs)
	return prompt, s.Model.Play(prompt, steps...)
}

// Follow starts the agent with a script's prompt, and expects that many tool calls.
func (s *Session) Follow(prompt string, script *fakemodel.Script, calls int) Transcript {
	s.t.Helper()
	printed := s.Must(slices.Concat(s.Wrapper, []string{s.Agent.Name}, s.Agent.Arguments(prompt), s.Flags)...)
	results := script.Results()
	for i, result := range results {
		s.t.Logf("result %d: %s", i, result)
	}
	if len(results) != calls {
		s.t.Fatalf("the agent answered %d of %d tool calls, and printed:\n%s", len(results), calls, printed)
	}
	return Transcript{results, printed}
}

// Shell is [Session.Run] for steps that each run one command.
func (s *Session) Shell(commands ...string) Transcript {
	s.t.Helper()
	return s.Run(s.shellSteps(commands)...)
}

func (s *Session) shellSteps(commands []string) (steps []fakemodel.Step) {
	for _, command := range commands {
		steps = append(steps, s.Agent.Shell(command))
	}
	return steps
}

// Writes lists what has been written to the fake GitHub, each as
// "OWNER/REPO#N: TEXT".
func (s *Session) Writes() []string {
	var writes []string
	for _, w := range s.Hub.Writes() {
		writes = append(writes, fmt.Sprintf("%s#%d: %s", w.Repo, w.Number, w.Body))
	}
	return writes
}
