package shell

// This file tracks what a command line would do to files. It may read real files, but it
// never changes them.

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/text"
)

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

// readFile returns the content of a real file. An empty file counts as unknown, because
// another program is probably about to fill it.
func (r *runner) readFile(path string) string {
	if r.exhausted() || !Known(path) {
		return Unknown
	}
	r.spent += slowCost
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

// mayFill marks as unknown each empty file that the script has made and now passes to a
// program. The program probably writes its output there.
func (r *runner) mayFill(args []string) {
	if len(r.files) == 0 {
		return
	}
	for _, arg := range args {
		if file := r.files[Abs(r.dir(), arg)]; file != nil && len(file.pieces) == 0 {
			r.files[Abs(r.dir(), arg)] = unknownStream()
		}
	}
}

func (r *runner) copyTo(s *stream, name string) {
	pieces := r.content(name)
	if r.exhausted() && len(pieces) > 1 {
		pieces = []piece{constant(Unknown)}
	}
	r.spent += 8 * len(pieces)
	s.add(pieces...)
}

// disables reports whether a chmod mode stops a file from being run or read.
func disables(mode string) bool {
	if bits, err := strconv.ParseUint(mode, 8, 16); err == nil {
		return bits&0o400 == 0
	}
	who, removed, ok := strings.Cut(mode, "-")
	return ok && strings.Trim(removed, "rwx") == "" && strings.ContainsAny(removed, "rx") && (who == "" || strings.ContainsAny(who, "au"))
}

func (r *runner) remove(names ...string) {
	for _, name := range names {
		path := Abs(r.dir(), name)
		r.spent += stepCost + len(path)
		r.files[path] = unknownStream()
		r.observer.Change(Change{Removed, path, constant("")})
	}
}

// transfer follows a program that puts files under new names.
func (r *runner) transfer(program string, line argv.Line) {
	sources, target := line.Operands, line.Value("target-directory")
	if target == "" && len(sources) > 1 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	if target == "" || r.exhausted() {
		return
	}
	r.spent += slowCost
	info, err := os.Stat(Abs(r.dir(), target))
	intoDir := err == nil && info.IsDir() || strings.HasSuffix(target, "/")
	for _, source := range sources {
		name := target
		if intoDir {
			name += "/" + filepath.Base(source)
		}
		content := r.content(source)
		r.spent += stepCost + 8*len(content)
		if program == "mv" {
			r.remove(source)
		}
		r.create(name, Replaced).add(content...)
	}
}

func (r *runner) editInPlace(line argv.Line) {
	if !line.Has("in-place") {
		return
	}
	scripts, files := line.Values("expression"), line.Operands
	if len(files) > 0 && files[0] == "" { // BSD's -i ''
		files = files[1:]
	}
	if len(scripts) == 0 && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	script := constant(strings.Join(scripts, "\n"))
	for _, name := range files {
		path := Abs(r.dir(), name)
		r.files[path] = unknownStream()
		r.observer.Change(Change{Edited, path, script})
	}
}

// newPath returns an unknown path that differs from all others.
func (r *runner) newPath() string {
	r.tempFiles++
	return Abs("", "/"+Unknown+strconv.Itoa(r.tempFiles))
}
