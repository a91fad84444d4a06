package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// descriptors are the shell's open files. Higher numbers are not followed.
type descriptors [10]*stream

func (d *descriptors) get(fd int) *stream {
	if fd < 0 || fd >= len(d) || d[fd] == nil {
		return unknownStream()
	}
	return d[fd]
}

func descriptorAt(path string) (int, bool) {
	if fd := slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, path); fd >= 0 {
		return fd, true
	}
	number, ok := strings.CutPrefix(path, "/dev/fd/")
	fd, err := strconv.Atoi(number)
	return fd, ok && err == nil
}

func (r *runner) redirect(redirects []*syntax.Redirect) {
	for _, redirect := range redirects {
		r.spent += stepCost
		s, fds := r.open(redirect)
		if redirect.N != nil {
			fd, err := strconv.Atoi(redirect.N.Value)
			if err != nil || fd < 0 || fd >= len(r.fds) {
				continue
			}
			fds = []int{fd}
		}
		for _, fd := range fds {
			r.fds[fd] = s
		}
	}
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
		body = r.checked(expand.Document(&r.config, &syntax.Word{Parts: tagBackticks(r.maskedParts(redirect.Hdoc.Parts))}))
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
