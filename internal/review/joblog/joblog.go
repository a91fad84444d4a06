// Package joblog picks the lines that show a failure out of the log of an
// Actions job. It reads a log of any size in one pass and in bounded memory.
package joblog

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gh-safe/internal/text"
)

const (
	longestLine = 400 // bytes that are kept of one line
	before      = 3   // lines that are kept before a line that tells of a failure,
	after       = 5   // and after it
	tail        = 12  // lines that are kept before the runner's own error
)

// An Excerpt collects what matters of the log that is written to it. The zero
// value is ready to use.
//
// Of the first and of the last step that failed, it keeps the command, the
// first lines that tell of a failure, and the lines before the step's end.
type Excerpt struct {
	number  int          // of the line that is being written, from 0
	recent  [tail][]byte // the latest lines, by number modulo tail
	partial []byte
	cut     bool // partial has lost its end

	step        step
	first, last map[int]string // the lines of failed steps, by number
}

// A step holds the lines that are worth showing if the step turns out to fail.
type step struct {
	lines     map[int]string
	end       map[int]string // the lines up to the runner's latest error
	start     int            // the number of its first line of output
	spent     [2]int         // lines kept, for each strength of sign
	keepUntil int
	sign      strength // of the sign that keepUntil is for
	inHeader  bool     // the runner is listing the step's script and environment
}

type strength int

const (
	strong strength = iota
	weak
)

// Noise such as a logged ERROR must not use up the room for a failed test, so
// each strength of sign has its own.
var (
	room  = [...]int{strong: 40, weak: 18}
	hints = []string{"FAIL", "rror", "ERR", "anic", "atal", "not ok", "Traceback", "✕", "✗", "●", "##["}
	signs = [...]func() *regexp.Regexp{
		strong: text.Pattern(`\bFAIL(ED|URE)?\b|^panic:|panicked at|^\s*not ok |^Traceback |^\s*[✕✗●] |^##\[error\]|\bAssertionError\b`),
		weak:   text.Pattern(`(?i)\b(\w*error|err!|fatal)(:|\[| [A-Z]+\d|\s{2})|\bERR(OR)?\b`),
	}
	colour = text.Pattern(`\x1b\[[0-9;?]*[A-Za-z]`)
)

// Write never fails.
func (e *Excerpt) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		part, ends := bytes.CutSuffix(part, []byte("\n"))
		fits := min(len(part), longestLine-len(e.partial))
		e.partial, e.cut = append(e.partial, part[:fits]...), e.cut || fits < len(part)
		if ends {
			e.endLine()
		}
	}
	return len(p), nil
}

func (e *Excerpt) endLine() {
	line := withoutTimestamp(bytes.TrimSuffix(e.partial, []byte("\r")))
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = colour().ReplaceAll(line, nil)
	}
	if len(bytes.TrimSpace(line)) > 0 {
		slot := &e.recent[e.number%tail]
		if *slot = append((*slot)[:0], line...); e.cut {
			*slot = append(*slot, "…"...)
		}
		e.read(line)
		e.number++
	}
	e.partial, e.cut = e.partial[:0], false
}

func withoutTimestamp(line []byte) []byte {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	const shortest, longest = len("2006-01-02T15:04:05Z"), len("2006-01-02T15:04:05.000000000Z")
	stamp, rest, _ := bytes.Cut(line, []byte(" "))
	if len(stamp) >= shortest && len(stamp) <= longest && stamp[10] == 'T' && stamp[len(stamp)-1] == 'Z' {
		return rest
	}
	return line
}

func (e *Excerpt) read(line []byte) {
	s := &e.step
	switch {
	case bytes.HasPrefix(line, []byte("##[group]Run ")), bytes.HasPrefix(line, []byte("Post job cleanup.")):
		e.endStep()
		s.inHeader, s.start = line[0] == '#', e.number+1
		e.keep(&s.lines, e.number)
		return
	case s.inHeader && !bytes.HasPrefix(line, []byte("##[error]")):
		s.inHeader, s.start = !bytes.HasPrefix(line, []byte("##[endgroup]")), e.number+1
		return
	case bytes.HasPrefix(line, []byte("##[error]")):
		clear(s.end)
		e.keep(&s.end, max(e.number-tail+1, s.start))
	}
	if sign, found := s.signIn(line); found {
		s.spent[sign] += e.keep(&s.lines, max(e.number-before, s.start))
		s.sign, s.keepUntil = sign, e.number+1+after
	} else if e.number < s.keepUntil {
		s.spent[s.sign] += e.keep(&s.lines, e.number)
	}
}

func (s *step) signIn(line []byte) (sign strength, found bool) {
	// Most lines fail this test, which costs far less than the patterns.
	if !slices.ContainsFunc(hints, func(hint string) bool { return bytes.Contains(line, []byte(hint)) }) {
		return 0, false
	}
	for _, sign := range []strength{strong, weak} {
		if s.spent[sign] < room[sign] && signs[sign]().Match(line) {
			return sign, true
		}
	}
	return 0, false
}

// keep copies the recent lines from a number on, and returns how many were new.
func (e *Excerpt) keep(into *map[int]string, from int) (added int) {
	if *into == nil {
		*into = map[int]string{}
	}
	had := len(*into)
	for n := max(from, 0); n <= e.number; n++ {
		(*into)[n] = string(e.recent[n%tail])
	}
	return len(*into) - had
}

func (e *Excerpt) endStep() {
	if s := e.step; s.end != nil {
		maps.Copy(s.end, s.lines)
		if e.last = s.end; e.first == nil {
			e.first = s.end
		}
	}
	e.step = step{}
}

// String returns the excerpt as printable text. Call it once, after the last write.
func (e *Excerpt) String() string {
	e.endLine()
	if e.first == nil && e.step.end == nil && e.number > 0 { // The job was cut off, so its end has to do.
		e.number--
		e.keep(&e.step.end, e.number-tail+1)
	}
	if e.endStep(); e.first == nil {
		return ""
	}
	maps.Copy(e.first, e.last)
	var lines []string
	previous := -1
	runner := strings.NewReplacer("##[error]", "error: ", "##[warning]", "warning: ", "##[group]", "", "##[endgroup]", "")
	for _, n := range slices.Sorted(maps.Keys(e.first)) {
		if previous >= 0 && n > previous+1 {
			lines = append(lines, "… "+text.Count(n-previous-1, "line"))
		}
		if line := runner.Replace(e.first[n]); line != "" {
			lines = append(lines, line)
		}
		previous = n
	}
	return text.Printable(text.RevealInvisible(strings.Join(lines, "\n")))
}
