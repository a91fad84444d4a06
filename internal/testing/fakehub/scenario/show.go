package scenario

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gh-safe/internal/testing/fakehub"
)

func (l *line) showWords() []*cobra.Command {
	return []*cobra.Command{
		word("writes", `List what clients changed, as in: reply acme/widgets#7 a.go:10 "Fixed."`, l.writes),
		l.requestsWord(),
		word("count", "Print the numbers of requests, mutations, writes and connections", l.count),
		word("reset", "Forget the writes, requests and connections so far", func([]string) error {
			l.Hub.ResetLogs()
			return nil
		}),
		word("show", "Print the pull request or issue as it really is", l.onIssue(l.show)),
		word("id [THREAD]", "Print the node id of a thread, or of the pull request or issue", l.identify(
			func(issue *fakehub.Issue) string { return issue.ID },
			func(thread *fakehub.Thread) string { return thread.ID })),
		word("url [THREAD]", "Print the URL of a thread's first comment, or of the pull request or issue", l.identify(
			(*fakehub.Issue).URL,
			func(thread *fakehub.Thread) string {
				var first *fakehub.Comment
				l.Hub.Edit(func() { first = thread.Comments[0] })
				return first.URL()
			})),
	}
}

// print writes the words that are not empty on one line.
func (l *line) print(words ...string) {
	var kept []string
	for _, word := range words {
		if word != "" {
			kept = append(kept, word)
		}
	}
	fmt.Fprintln(l.out, strings.Join(kept, " "))
}

func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

func quoted(text string) string { return when(text != "", strconv.Quote(text)) }

func (l *line) writes([]string) error {
	for _, w := range l.Hub.Writes() {
		l.print(string(w.Op), w.Repo+when(w.Number > 0, "#"+strconv.Itoa(w.Number)), w.Place, quoted(w.Title), quoted(w.Body))
	}
	return nil
}

func (l *line) requestsWord() *cobra.Command {
	var full bool
	cmd := word("requests", "List what clients sent, as in: mutation addComment (502-after)", func([]string) error {
		requests := l.Hub.Requests()
		for _, r := range requests {
			what := r.Method + " " + r.Path
			if r.Query != "" {
				what = cmp.Or(when(r.Mutation, "mutation"), "query") + " " + strings.Join(r.Fields, " ")
			}
			l.print(what, when(r.Fault != "", "("+string(r.Fault)+")"))
			if full {
				l.print(" ", fmt.Sprintf("+%.3fs", r.Time.Sub(requests[0].Time).Seconds()), r.Host+r.Path,
					strings.Join(strings.Fields(r.Query), " "), r.Variables)
			}
		}
		return nil
	})
	cmd.Flags().BoolVar(&full, "full", false, "add the time, address, query and variables")
	return cmd
}

func (l *line) count([]string) error {
	requests, mutations := l.Hub.Requests(), 0
	for _, r := range requests {
		if r.Mutation {
			mutations++
		}
	}
	fmt.Fprintf(l.out, "requests=%d mutations=%d writes=%d connections=%d\n", len(requests), mutations, len(l.Hub.Writes()), l.Hub.Connections())
	return nil
}

func (l *line) show(issue *fakehub.Issue, _ []string) error {
	name, pull := l.repo.Name(), l.repo.Pull(l.number)
	l.Hub.Edit(func() {
		l.print(fmt.Sprintf("%s#%d", name, issue.Number), strings.ToLower(issue.State), quoted(issue.Title), quoted(issue.Body))
		for _, comment := range issue.Comments {
			l.print("comment", comment.Author, quoted(comment.Body))
		}
		if pull == nil {
			return
		}
		for _, review := range pull.Reviews {
			l.print("review", review.Author, strings.ToLower(review.State), quoted(review.Body))
		}
		for _, thread := range pull.Threads {
			l.print("thread", thread.Place(), cmp.Or(when(thread.Resolved, "resolved"), "unresolved"))
			for _, comment := range thread.Comments {
				l.print(" ", comment.Author, quoted(comment.Body))
			}
		}
	})
	if pull != nil {
		for _, login := range pull.Requested() {
			l.print("requested", login)
		}
	}
	return nil
}

// identify makes a word that prints one fact of a thread, or else of the place.
func (l *line) identify(ofIssue func(*fakehub.Issue) string, ofThread func(*fakehub.Thread) string) func([]string) error {
	return l.onIssue(func(issue *fakehub.Issue, args []string) error {
		if args[0] == "" {
			l.print(ofIssue(issue))
			return nil
		}
		return l.onThread(func(thread *fakehub.Thread, _ []string) error {
			l.print(ofThread(thread))
			return nil
		})(args)
	})
}
