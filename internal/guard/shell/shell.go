// Package shell works out what a shell would run, without running anything.
//
// It follows variables, functions, loops, pipelines, redirections, nested
// shells and wrappers such as env and xargs. What only a real run could tell,
// such as a program's output, is [Unknown]. Where a condition is unknown, every
// branch is followed, and a variable on which they disagree becomes unknown.
//
// The work is bounded. Once a script has used its budget, the rest is read
// once, straight through: loops do not repeat, calls are not followed and long
// values are unknown.
//
// The package reads regular files that a command line reads as data. It follows
// a script file only if the same command line wrote it.
package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands for any part of a value that cannot be known. It is a
// noncharacter, so no real text holds it.
const Unknown = "\uFFFF"

// Known reports whether all of s is known.
func Known(s string) bool { return !strings.Contains(s, Unknown) }

// An Observer is told what would happen, in order.
type Observer interface {
	Run(*Command)
	Assign(name, value string)
	Change(Change)

	// Matters reports whether a value should be kept when a variable has it in only some
	// branches. The variable then holds that value with [Unknown] on each side.
	Matters(value string) bool

	// Watches reports whether an unknown variable's value gets a [Tag] with its name.
	// Assigned says whether the script itself gave it that value.
	Watches(name string, assigned bool) bool
}

// Walk follows script from the directory dir. Of a script that is beyond
// repair, it follows the complete statements before the error.
func Walk(script, dir string, observer Observer) {
	newRunner(dir, observer).eval(script)
}

// SyntaxError returns what keeps [Walk] from reaching the end of script, or nil.
func SyntaxError(script string) error {
	_, _, err := parse(script)
	return err
}

// Split returns the words of a command line that has nothing to expand, as in
// an alias. A word that does have something is [Unknown].
func Split(line string) []string {
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			break
		}
		words = append(words, unquote(word))
	}
	return words
}

// Abs returns the path that name has for a program running in dir.
func Abs(dir, name string) string {
	if !IsRooted(name) && !strings.HasPrefix(name, Unknown) {
		name = dir + "/" + name
	}
	if clean := filepath.Clean(name); Known(clean) == Known(name) {
		return clean
	}
	return Unknown // ".." removed the unknown part
}

// IsRooted reports whether path is the same from any directory. On Windows it
// need not name a drive.
func IsRooted(path string) bool {
	return filepath.IsAbs(path) || strings.HasPrefix(filepath.ToSlash(path), "/")
}

// A ChangeKind is a way to change a file.
type ChangeKind int

// The kinds of change, and what [Change.Text] returns for each.
const (
	Removed  ChangeKind = iota // or moved away, or made unusable; no text
	Replaced                   // the new content
	Appended                   // what is added
	Edited                     // the editor's script
)

// A Change is a change to a file.
type Change struct {
	Kind ChangeKind
	Path string // absolute; may be a glob
	Text func() string
}

// IsNull reports whether path names a device that drops what it is given.
func IsNull(path string) bool {
	return slices.Contains([]string{"/dev/null", "/dev/zero", "nul"}, strings.ToLower(filepath.ToSlash(filepath.Clean(path))))
}
