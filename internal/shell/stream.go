package shell

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gh-safe/internal/text"
)

// A piece is some text that is worked out only if it is needed.
type piece = func() string

func constant(s string) piece { return func() string { return s } }

// A stream is a file, a pipe or a terminal.
type stream struct {
	pieces []piece
	null   bool
	into   *stream // where a pipe's reader sends what it reads
}

func unknownStream() *stream { return &stream{pieces: []piece{constant(Unknown)}} }
func nullStream() *stream    { return &stream{null: true} }

// newPipe returns a pipe, whose content is lost until something reads it.
func newPipe() *stream { return &stream{into: nullStream()} }

func (s *stream) write(text string) { s.add(constant(text)) }

func (s *stream) add(pieces ...piece) {
	switch room := mostFields - len(s.pieces); {
	case s.null || room < 0:
	case len(pieces) > room:
		s.pieces = append(append(s.pieces, pieces[:room]...), constant(Unknown))
	default:
		s.pieces = append(s.pieces, pieces...)
	}
}

// passTo records that a reader of s sends its results to next. A reader that
// keeps them passes nil.
func (s *stream) passTo(next *stream) {
	if s.into != nil && s.into.null {
		s.into = next
	}
}

func (s *stream) discarded() bool {
	for range deepestCall { // a pipe can lead back to itself
		if s.into == nil {
			break
		}
		s = s.into
	}
	return s.null
}

// join works out the text of pieces.
func (r *runner) join(pieces []piece) string {
	limit := longestValue
	if r.exhausted() {
		limit = shortValue
		if len(pieces) > 1 {
			return Unknown
		}
	}
	var b strings.Builder
	for _, piece := range pieces {
		s := piece()
		if b.Len()+len(s) > limit {
			return Unknown
		}
		r.spent += len(s) + 16
		b.WriteString(s)
	}
	return b.String()
}

// content returns what reading a file would give, or standard input for "-".
func (r *runner) content(name string) []piece {
	if name == "-" || name == "/dev/stdin" {
		return slices.Clip(r.fds.get(0).pieces)
	}
	if IsNull(name) {
		return nil
	}
	path := Abs(r.dir(), name)
	if file, ok := r.files[path]; ok {
		return slices.Clip(file.pieces)
	}
	return []piece{sync.OnceValue(func() string { return r.readFile(path) })}
}

// readFile takes an empty file for one that something else is about to fill.
func (r *runner) readFile(path string) string {
	if r.exhausted() || !Known(path) {
		return Unknown
	}
	r.spent += 8 * stepCost
	content, err := text.ReadRegular(path, longestValue)
	if errors.Is(err, text.ErrNotText) {
		r.spent += longestValue
	}
	return cmp.Or(content, Unknown)
}

// create opens a file for writing.
func (r *runner) create(name string, kind ChangeKind) *stream {
	if fd, ok := descriptorAt(name); ok {
		return r.fds.get(fd)
	}
	path := Abs(r.dir(), name)
	if IsNull(name) || IsNull(path) {
		return nullStream()
	}
	file, written := r.files[path]
	switch {
	case written && file.into != nil: // >(...)
		return file
	case kind == Replaced:
		file = &stream{}
	case !written:
		file = &stream{pieces: r.content(name)}
	}
	r.files[path] = file
	from := len(file.pieces)
	r.observer.Change(Change{kind, path, func() string { return r.join(file.pieces[min(from, len(file.pieces)):]) }})
	return file
}

func descriptorAt(path string) (int, bool) {
	if fd := slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, path); fd >= 0 {
		return fd, true
	}
	number, ok := strings.CutPrefix(path, "/dev/fd/")
	fd, err := strconv.Atoi(number)
	return fd, ok && err == nil
}

// descriptors are the shell's open files. Higher numbers are not followed.
type descriptors [16]*stream

func (d *descriptors) get(fd int) *stream {
	if fd < 0 || fd >= len(d) || d[fd] == nil {
		return unknownStream()
	}
	return d[fd]
}

func (r *runner) redirect(redirects []*syntax.Redirect) {
	for _, redirect := range redirects {
		r.spent += stepCost
		s, fds := r.open(redirect)
		if redirect.N != nil {
			fd, ok := r.descriptor(redirect)
			if !ok {
				continue
			}
			fds = []int{fd}
		}
		for _, fd := range fds {
			r.fds[fd] = s
		}
	}
}

// descriptor returns the number before a redirection, if it is followed. For
// {name}, the shell picks a free one.
func (r *runner) descriptor(redirect *syntax.Redirect) (int, bool) {
	const firstPicked = 10
	number := redirect.N.Value
	if name := strings.Trim(number, "{}"); name != number {
		if closes := redirect.Word.Lit() == "-"; !closes {
			r.setString(name, Unknown)
			if free := slices.Index(r.fds[firstPicked:], nil); free >= 0 {
				r.setString(name, strconv.Itoa(firstPicked+free))
			}
		}
		number = r.value(name)
	}
	fd, err := strconv.Atoi(number)
	return fd, err == nil && fd >= 0 && fd < len(r.fds)
}

// open returns the stream that a redirection names, and the descriptors that it
// is for unless it gives a number.
func (r *runner) open(redirect *syntax.Redirect) (*stream, []int) {
	in, out, both := []int{0}, []int{1}, []int{1, 2}
	if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
		return &stream{pieces: []piece{constant(r.document(redirect))}}, in
	}
	word := r.literal(redirect.Word)
	switch redirect.Op {
	case syntax.WordHdoc:
		return &stream{pieces: []piece{constant(word + "\n")}}, in
	case syntax.RdrIn:
		return &stream{pieces: r.content(word)}, in
	case syntax.RdrInOut:
		return r.create(word, Appended), in
	case syntax.DplIn, syntax.DplOut:
		if redirect.Op == syntax.DplIn {
			out = in
		}
		if fd, err := strconv.Atoi(strings.TrimSuffix(word, "-")); err == nil {
			return r.fds.get(fd), out
		}
		if word == "-" {
			return nullStream(), out
		}
		if !Known(word) {
			return unknownStream(), out
		}
		return r.create(word, Replaced), both
	case syntax.AppOut, syntax.AppClob:
		return r.create(word, Appended), out
	case syntax.RdrAll, syntax.RdrAllClob:
		return r.create(word, Replaced), both
	case syntax.AppAll, syntax.AppAllClob:
		return r.create(word, Appended), both
	}
	return r.create(word, Replaced), out
}

// document returns the text of a here-document.
func (r *runner) document(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	body := redirect.Hdoc.Lit()
	if delimiter := redirect.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		if r.exhausted() && r.calls > 1 {
			return Unknown
		}
		body = r.checked(expand.Document(&r.config, r.masked(redirect.Hdoc)))
	}
	r.spent += len(body)
	if redirect.Op == syntax.Hdoc {
		return body
	}
	var b strings.Builder
	for line := range strings.Lines(body) {
		b.WriteString(strings.TrimLeft(line, "\t"))
	}
	return b.String()
}
