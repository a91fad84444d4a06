// Package argv splits another program's arguments into flags and operands.
//
// It never fails: a flag that the syntax does not list is a switch. So a
// syntax needs only the flags that take a value, and the names of the switches
// that its user asks about.
package argv

import (
	"slices"
	"strings"
)

// A Syntax lists a program's flags, as in "body,b= web,w gpg-sign,S?". A flag
// goes by its first name. One that ends in = takes a value, and one that ends
// in ? takes a value only in the same argument.
type Syntax string

// A Flag is one use of a flag. A switch has no value.
type Flag struct{ Name, Value string }

// A Line is a parsed command line.
type Line struct {
	Flags    []Flag
	Operands []string
	Dashes   bool // -- was given
}

// Parse reads flags and operands in any order.
func (s Syntax) Parse(args []string) Line { return parser{syntax: s}.parse(args) }

// ParseLeading reads flags up to the first operand, as a program does that
// runs another.
func (s Syntax) ParseLeading(args []string) Line {
	return parser{syntax: s, leading: true}.parse(args)
}

// ParseAbbreviated is [Syntax.Parse] for a program that, like git, takes the
// start of a long flag for the whole.
func (s Syntax) ParseAbbreviated(args []string) Line {
	return parser{syntax: s, abbreviated: true}.parse(args)
}

type parser struct {
	syntax               Syntax
	leading, abbreviated bool
}

func (p parser) parse(args []string) Line {
	var line Line
	for len(args) > 0 {
		arg := args[0]
		isOperand := len(arg) < 2 || arg[0] != '-'
		if isOperand && p.leading {
			line.Operands = args
			break
		}
		args = args[1:]

		var wantsValue bool
		switch {
		case isOperand:
			line.Operands = append(line.Operands, arg)
		case arg == "--":
			line.Operands, line.Dashes = append(line.Operands, args...), true
			return line
		case arg[1] == '-':
			typed, value, hasValue := strings.Cut(arg[2:], "=")
			name, mark := p.lookup(typed)
			line.Flags = append(line.Flags, Flag{name, value})
			wantsValue = mark == "=" && !hasValue
		default:
			wantsValue = p.addShort(&line, arg[1:])
		}
		if wantsValue && len(args) > 0 {
			line.Flags[len(line.Flags)-1].Value, args = args[0], args[1:]
		}
	}
	return line
}

// longestCluster keeps a long text that starts with a dash from being read as
// that many switches.
const longestCluster = 16

// addShort adds a cluster such as -am, and reports whether its last flag still
// wants a value.
func (p parser) addShort(line *Line, cluster string) bool {
	for i := range min(len(cluster), longestCluster) {
		name, mark := p.lookup(cluster[i : i+1])
		rest := cluster[i+1:]
		if mark != "" || strings.HasPrefix(rest, "=") {
			line.Flags = append(line.Flags, Flag{name, strings.TrimPrefix(rest, "=")})
			return mark == "=" && rest == ""
		}
		line.Flags = append(line.Flags, Flag{Name: name})
	}
	return false
}

func (p parser) lookup(typed string) (name, mark string) {
	name = typed
	for entry := range strings.FieldsSeq(string(p.syntax)) {
		names := strings.TrimRight(entry, "=?")
		first, _, _ := strings.Cut(names, ",")
		for candidate := range strings.SplitSeq(names, ",") {
			if candidate == typed {
				return first, entry[len(names):]
			}
		}
		if p.abbreviated && len(typed) > 2 && name == typed && strings.HasPrefix(first, typed) {
			name, mark = first, entry[len(names):]
		}
	}
	return name, mark
}

// Has reports whether any of the flags was given.
func (l Line) Has(names ...string) bool {
	return slices.ContainsFunc(l.Flags, func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// On reports whether a switch was given, and not turned off again by
// --name=false or by its opposite, such as --verify after --no-verify.
func (l Line) On(name string) bool {
	opposite, negative := strings.CutPrefix(name, "no-")
	if !negative {
		opposite = "no-" + name
	}
	for _, f := range slices.Backward(l.Flags) {
		if f.Name == name || f.Name == opposite {
			return f.Name == name && f.Value != "0" && !strings.EqualFold(f.Value, "false")
		}
	}
	return false
}

// Values returns every value of the flags, in order.
func (l Line) Values(names ...string) []string {
	var values []string
	for _, f := range l.Flags {
		if slices.Contains(names, f.Name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Value returns the last value of the flags, or "".
func (l Line) Value(names ...string) string {
	if values := l.Values(names...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operand returns the operand at index i, or "".
func (l Line) Operand(i int) string {
	if i < len(l.Operands) {
		return l.Operands[i]
	}
	return ""
}

// After returns the operands that follow the first n.
func (l Line) After(n int) []string { return l.Operands[min(n, len(l.Operands)):] }
