package scenario

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gh-safe/internal/testing/fakehub"
)

func (l *line) serverWords() []*cobra.Command {
	hub := l.Hub
	return []*cobra.Command{
		word("host HOST", "Move the hub and origin; github.localhost has keep-alive, and git over HTTP with the token", func(args []string) error {
			return l.SetHost(args[0])
		}),
		word("old [FEATURE...]", fmt.Sprintf("Be a server that lacks these, or all of %v", fakehub.Features()), func(args []string) error {
			lacks, err := among(fakehub.Features(), args...)
			if len(args) == 0 {
				lacks = fakehub.Features()
			}
			hub.Edit(func() { hub.Lacks = lacks })
			return err
		}),
		word("viewer LOGIN", "Make the token somebody else's", func(args []string) error {
			login := l.login(args[0])
			return l.edit(func() { hub.Viewer = login })
		}),
		word("token TOKEN", "Accept this token instead; one that starts with ghs_ looks like an App's", func(args []string) error {
			return l.edit(func() { hub.Token = args[0] })
		}),
		l.denyWord(),
		word("copilot [REASON]", "Have Copilot refuse with a failureReason such as no-quota-remaining, or accept again", func(args []string) error {
			return l.edit(func() { hub.CopilotRefusal = constant(args[0]) })
		}),
		word("ignore-requests [off]", "Accept review requests and do nothing", func(args []string) error {
			return l.edit(func() { hub.IgnoreRequests = args[0] != "off" })
		}),
		word("lag DURATION", "Have queries show new writes this late", func(args []string) (err error) {
			hub.Edit(func() { hub.Lag, err = time.ParseDuration(args[0]) })
			return err
		}),
		l.delayWord(),
		l.faultWord(),
		word("await TEXT", "Wait up to a minute until a request has held TEXT", func(args []string) error {
			holds := func(r fakehub.Request) bool { return strings.Contains(r.Query, args[0]) }
			for deadline := time.Now().Add(time.Minute); !slices.ContainsFunc(l.Hub.Requests(), holds); time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					return fmt.Errorf("no request has held %q", args[0])
				}
			}
			return nil
		}),
		word("heal", "Disarm every fault and lift a rate limit", func([]string) error {
			hub.Heal()
			return nil
		}),
		l.laterWord(),
		l.afterWord(),
	}
}

func (l *line) denyWord() *cobra.Command {
	var hidden bool
	cmd := word("deny [WRITE...]", fmt.Sprintf("Forbid the token these, and no others, of %v", fakehub.Ops()), func(args []string) error {
		denied, err := among(fakehub.Ops(), args...)
		l.Hub.Edit(func() { l.Hub.Denied, l.Hub.HideDenials = denied, hidden })
		return err
	})
	cmd.Flags().BoolVar(&hidden, "hidden", false, "leave viewerCanReply and its like true")
	return cmd
}

func (l *line) delayWord() *cobra.Command {
	var delay fakehub.Delay
	cmd := word("delay", "Model the network; with no flags, answer at once", func([]string) error {
		return l.edit(func() { l.Hub.Delay = delay })
	})
	cmd.Flags().DurationVar(&delay.Handshake, "handshake", 0, "for each new connection")
	cmd.Flags().DurationVar(&delay.Request, "request", 0, "for each request")
	cmd.Flags().DurationVar(&delay.Write, "write", 0, "for each write")
	return cmd
}

func (l *line) faultWord() *cobra.Command {
	var fault fakehub.Fault
	cmd := word("fault KIND [TEXT]", fmt.Sprintf("Spoil the next request that holds TEXT, in one of these ways: %v", fakehub.FaultKinds()), func(args []string) error {
		kinds, err := among(fakehub.FaultKinds(), args[0])
		if err == nil {
			fault.Kind, fault.Match = kinds[0], args[1]
			l.Hub.Inject(fault)
		}
		return err
	})
	cmd.Flags().IntVar(&fault.Nth, "nth", 1, "begin with the `N`th such request")
	cmd.Flags().IntVar(&fault.Times, "times", 1, "spoil `N` in a row, or all with -1")
	cmd.Flags().IntVar(&fault.Alias, "alias", 0, "for the last three kinds, strike a mutation's field `N`, from 0")
	cmd.Flags().DurationVar(&fault.Wait, "wait", 0, "how long a rate limit (1s) or a hang (no end) lasts")
	return cmd
}

func (l *line) laterWord() *cobra.Command {
	cmd := word("later DURATION WORD...", "Run a hub command after a while", func(args []string) error {
		d, err := time.ParseDuration(args[0])
		if err == nil {
			l.timers = append(l.timers, time.AfterFunc(d, func() { l.runDelayed(args[1:]) }))
		}
		return err
	})
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (l *line) afterWord() *cobra.Command {
	var nth int
	cmd := word("after TEXT WORD...", "Run a hub command once the next request that holds TEXT is done", func(args []string) error {
		l.Hub.After(args[0], nth, func() { l.runDelayed(args[1:]) })
		return nil
	})
	cmd.Flags().IntVar(&nth, "nth", 1, "wait for the `N`th such request; goes before TEXT")
	cmd.Flags().SetInterspersed(false)
	return cmd
}
