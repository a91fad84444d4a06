package step

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"gh-safe/internal/secret"
	"gh-safe/internal/text"
)

const (
	// The end of a failed command's output is quoted in pull requests and answers.
	tailLines     = 40
	tailLineWidth = 200

	// maxRefusedHosts is how many different hosts a log names as refused.
	maxRefusedHosts = 20

	// quoteMark starts each line of a command's output in the log. Spaces would not
	// do, because the runner skips them when it looks for its own commands.
	quoteMark = "| "
)

// A logWriter passes a command's lines to the job's log, except those that hold
// a secret. It writes them in a form that the runner does not take for its own
// commands. It may be used from many goroutines.
type logWriter struct {
	to      io.Writer
	secrets secret.Set

	mu      sync.Mutex
	line    []byte
	tail    []string
	refused map[string]bool
}

func (w *logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), 2*maxReport-len(w.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			w.print(string(w.line))
			w.line = w.line[:0]
		}
	}
	return len(p), nil
}

// finish prints an unfinished last line, and returns the last lines.
func (w *logWriter) finish() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.print(string(w.line))
	w.line = nil
	return w.tail
}

// quoted returns a command's lines as an error may list them, since errors go to the log too.
func quoted(lines []string) []string {
	marked := make([]string, len(lines))
	for i, line := range lines {
		marked[i] = quoteMark + line
	}
	return marked
}

// noteRefusal says, once for each host, that the sandbox kept a command from it.
func (w *logWriter) noteRefusal(address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refused == nil {
		w.refused = map[string]bool{}
	}
	if !w.refused[address] && len(w.refused) < maxRefusedHosts {
		w.refused[address] = true
		w.print("gh safe: refused a connection to " + address + "; if it is needed, add it to the agent's hosts in the manifest")
	}
}

func (w *logWriter) print(line string) {
	line = strings.TrimRight(line, "\r\n")
	if err := w.secrets.Check("a line that is left out", line); err != nil {
		line = err.Error()
	}
	if line == "" {
		return
	}
	line = strings.ReplaceAll(text.Printable(strings.ToValidUTF8(line[:min(len(line), maxReport)], "\uFFFD")), "##[", "## [")
	fmt.Fprintln(w.to, quoteMark+line)
	if len(line) > tailLineWidth {
		line = strings.ToValidUTF8(line[:tailLineWidth], "") + "…"
	}
	w.tail = append(w.tail[max(0, len(w.tail)+1-tailLines):], line)
}
