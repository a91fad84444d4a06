// Package scenario is the hub command: a small language that sets the scene in
// a world and shows what happened there. Test scripts and the sandbox share
// it, and `hub help` is its reference.
package scenario

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
)

// A Scenario runs hub commands in one world.
type Scenario struct {
	world *world.World

	mu      sync.Mutex
	timers  []*time.Timer
	delayed []error // of commands that ran later, with nobody to tell
	closed  bool
}

// New returns the scenario of a world.
func New(w *world.World) *Scenario { return &Scenario{world: w} }

// Run runs one command, given without the word hub.
func (s *Scenario) Run(args []string, out io.Writer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.run(args, out)
}

// Close cancels delayed commands, and reports those that ran and failed.
func (s *Scenario) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, timer := range s.timers {
		timer.Stop()
	}
	return errors.Join(s.delayed...)
}

func (s *Scenario) runDelayed(args []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	if err := s.run(args, io.Discard); err != nil {
		s.delayed = append(s.delayed, fmt.Errorf("hub %s: %w", strings.Join(args, " "), err))
	}
}

// A line is one command, with the flags that many words share.
type line struct {
	*Scenario
	*world.World
	out io.Writer

	at  string
	by  string
	ago time.Duration

	repo   *fakehub.Repo
	number int
}

func (s *Scenario) run(args []string, out io.Writer) error {
	l := &line{Scenario: s, World: s.world, out: out}
	root := &cobra.Command{
		Use: "hub",
		Long: heredoc.Doc(`
			Set the scene on a fake GitHub, and see what happened there.

			At first it has acme/widgets, which is origin, with pull request 7 from the
			checked-out branch feature, and stranger/jobs with pull request 15. You are
			maintainer. Words act on acme/widgets#7 unless --at names another place.

			A LOGIN is a user's name, NAME[bot], NAME[mannequin], ORG/TEAM, @copilot,
			@me, or ghost for a deleted account. A THREAD is PATH:LINE, the newest one
			there. In a BODY or CONTENT, \n, \r, \t, \e and \\ are escapes.`),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: func(*cobra.Command, []string) error { return l.locate() },
	}
	root.PersistentFlags().StringVar(&l.at, "at", "", "act on `PLACE`: OWNER/REPO, OWNER/REPO#NUMBER or NUMBER")
	for _, group := range []struct {
		title string
		words []*cobra.Command
	}{
		{"Repositories:", l.repoWords()},
		{"Conversation:", l.talkWords()},
		{"The server:", l.serverWords()},
		{"What happened:", l.showWords()},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, word := range group.words {
			word.GroupID = group.title
			root.AddCommand(word)
		}
	}
	root.SetUsageFunc(usage)
	root.SetOut(out)
	root.SetErr(out)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	return root.Execute()
}

// usage shows every word with its flags, so that one page has it all.
func usage(cmd *cobra.Command) error {
	show := func(word *cobra.Command) {
		cmd.Printf("  hub %s\n      %s\n%s", word.Use, word.Short, word.LocalNonPersistentFlags().FlagUsages())
	}
	if cmd.HasParent() {
		show(cmd)
		return nil
	}
	cmd.Print(cmd.PersistentFlags().FlagUsages())
	for _, group := range cmd.Groups() {
		cmd.Printf("\n%s\n", group.Title)
		for _, word := range cmd.Commands() {
			if word.GroupID == group.ID {
				show(word)
			}
		}
	}
	return nil
}

// word makes a command whose use says how many arguments it takes.
func word(use, short string, run func(args []string) error) *cobra.Command {
	operands := strings.Fields(use)[1:]
	most := len(operands)
	least := most - strings.Count(use, " [")
	return &cobra.Command{Use: use, Short: short, RunE: func(_ *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most && !strings.Contains(use, "...") {
			return fmt.Errorf("usage: hub %s", use)
		}
		// What was left out is empty.
		if missing := most - len(args); missing > 0 && !strings.Contains(use, "...") {
			args = append(args, make([]string, missing)...)
		}
		return run(args)
	}}
}

func (l *line) locate() (err error) {
	name, number, _ := strings.Cut(l.at, "#")
	if !strings.Contains(name, "/") {
		name, number = "", strings.TrimPrefix(l.at, "#")
	}
	l.repo, l.number = l.Repo, l.Pull.Number
	if name != "" {
		if l.repo, err = l.named(name); err != nil {
			return err
		}
	}
	if number != "" {
		l.number, err = strconv.Atoi(number)
	}
	return err
}

func (l *line) named(name string) (*fakehub.Repo, error) {
	if repo := l.Hub.Repo(name); repo != nil {
		return repo, nil
	}
	return nil, fmt.Errorf("no repository %s", name)
}

// onIssue and onPull make the body of a word that needs its place to exist.
func (l *line) onIssue(run func(*fakehub.Issue, []string) error) func([]string) error {
	return func(args []string) error {
		if issue := l.repo.Issue(l.number); issue != nil {
			return run(issue, args)
		}
		return fmt.Errorf("no issue or pull request %s#%d", l.repo.Name(), l.number)
	}
}

func (l *line) onPull(run func(*fakehub.Pull, []string) error) func([]string) error {
	return func(args []string) error {
		if pull := l.repo.Pull(l.number); pull != nil {
			return run(pull, args)
		}
		return fmt.Errorf("no pull request %s#%d", l.repo.Name(), l.number)
	}
}

// onThread is the same for a word whose first argument is a thread.
func (l *line) onThread(run func(*fakehub.Thread, []string) error) func([]string) error {
	return l.onPull(func(pull *fakehub.Pull, args []string) error {
		var threads []*fakehub.Thread
		l.Hub.Edit(func() { threads = pull.Threads })
		for _, thread := range slices.Backward(threads) {
			if thread.Place() == args[0] {
				return run(thread, args[1:])
			}
		}
		return fmt.Errorf("no thread at %s", args[0])
	})
}

// edit changes the hub's fields, as the last thing that a word does.
func (l *line) edit(f func()) error {
	l.Hub.Edit(f)
	return nil
}

// authored gives a word the flags behind [line.options].
func (l *line) authored(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&l.by, "by", "", "the author's `LOGIN`")
	cmd.Flags().DurationVar(&l.ago, "ago", 0, "back-date it")
	return cmd
}

func (l *line) options() []fakehub.Option {
	if l.by == "" {
		return []fakehub.Option{fakehub.Ago(l.ago)}
	}
	return []fakehub.Option{fakehub.Ago(l.ago), fakehub.By(l.login(l.by))}
}

func (l *line) login(word string) string {
	switch word {
	case "@copilot":
		return fakehub.Copilot
	case "@me":
		l.Hub.Edit(func() { word = l.Hub.Viewer })
	}
	return word
}

func unescape(body string) string {
	return strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\e`, "\x1b", `\\`, `\`).Replace(body)
}

// constant turns changes-requested into CHANGES_REQUESTED.
func constant(word string) string { return strings.ToUpper(strings.ReplaceAll(word, "-", "_")) }

// among checks that every word is one of the choices.
func among[T ~string](choices []T, words ...string) ([]T, error) {
	chosen := make([]T, len(words))
	for i, word := range words {
		if chosen[i] = T(word); !slices.Contains(choices, chosen[i]) {
			return nil, fmt.Errorf("%q is not one of %v", word, choices)
		}
	}
	return chosen, nil
}
