// Package yamltree reads YAML into a tree whose every value knows its line.
//
// Aliases and merge keys are resolved, so a caller never meets one. Values
// stay text: "on" and "1.10" mean what they say. A walk over the whole tree is
// bounded, however the aliases multiply.
package yamltree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"gh-safe/internal/text"
)

const (
	// MaxFileSize is the most that is read of one file.
	MaxFileSize = 4 << 20

	// MaxExpandedSize is the most that its aliases may make of it.
	MaxExpandedSize = 4 * MaxFileSize
)

// A Kind is the shape of a [Node].
type Kind int

// The shapes that YAML has.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// A Node is one value. The zero Node is a missing value, and reads as empty.
type Node struct {
	Kind   Kind
	Line   int
	Text   string
	Items  []Node
	Fields []Field

	literal bool // written after "|", so its lines are the file's
	size    int  // with aliases expanded
}

// A Field is one entry of a map. Line and Column are its key's.
type Field struct {
	Key          string
	Line, Column int
	Value        Node
}

// Get returns the value of a map's key.
func (n Node) Get(key string) Node {
	for _, field := range n.Fields {
		if field.Key == key {
			return field.Value
		}
	}
	return Node{}
}

// Size returns about how many bytes n has, with its aliases written out.
func (n Node) Size() int { return n.size }

// Lines returns a function that turns offsets in Text, asked for in rising
// order, into lines of the file.
func (n Node) Lines() func(offset int) int {
	if !n.literal {
		return func(int) int { return n.Line }
	}
	line, counted := n.Line+1, 0
	return func(offset int) int {
		line, counted = line+strings.Count(n.Text[counted:offset], "\n"), offset
		return line
	}
}

// Scalars calls visit for every scalar in n, with the nearest key above it.
func (n Node) Scalars(key string, visit func(key string, scalar Node)) {
	if n.Kind == Scalar {
		visit(key, n)
	}
	for _, item := range n.Items {
		item.Scalars(key, visit)
	}
	for _, field := range n.Fields {
		field.Value.Scalars(field.Key, visit)
	}
}

// ReadFile returns the text of a file, however an editor saved it. An error
// leaves it to the caller to name the file as its user knows it.
func ReadFile(path string) (string, error) {
	source, err := text.ReadFile(path, MaxFileSize)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return source, err
}

// An Error is a mistake at a line.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Problem) }

// Parse reads one document. Its error is an [*Error].
func Parse(source string) (Node, error) {
	var root Node
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return Node{}, syntaxError(source, err)
		}
		node, err := anchors{}.convert(document.Content[0])
		switch {
		case err != nil:
			return Node{}, err
		case root.Kind == Null:
			root = node
		case node.Kind != Null:
			return Node{}, &Error{document.Line, "a second YAML document starts here"}
		}
	}
}

// syntaxError takes the line from the library's message. That has none for
// the first line, nor for an alias without an anchor.
func syntaxError(source string, err error) error {
	problem, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if rest, ok := strings.CutPrefix(problem, "line "); ok {
		number, after, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		problem = after
	} else if rest, ok := strings.CutPrefix(problem, "unknown anchor '"); ok {
		name, _, _ := strings.Cut(rest, "'")
		before, _, _ := strings.Cut(source, "*"+name)
		line += strings.Count(before, "\n")
	}
	return &Error{line, "not valid YAML: " + problem}
}

// anchors holds the anchored values that have been read to their end.
type anchors map[*yaml.Node]Node

func (a anchors) convert(from *yaml.Node) (Node, error) {
	n := Node{Line: from.Line, size: 1 + len(from.Value)}
	var children []Node
	for _, content := range from.Content {
		child, err := a.convert(content)
		if err != nil {
			return Node{}, err
		}
		if n.size += child.size; n.size > MaxExpandedSize {
			return Node{}, &Error{content.Line, fmt.Sprintf("aliases make the file larger than %d MiB", MaxExpandedSize>>20)}
		}
		children = append(children, child)
	}

	var err error
	switch from.Kind {
	case yaml.AliasNode:
		target, complete := a[from.Alias]
		if !complete {
			return Node{}, &Error{from.Line, fmt.Sprintf("*%s refers to itself or to another document", from.Value)}
		}
		return target, nil
	case yaml.SequenceNode:
		n.Kind, n.Items = List, children
	case yaml.MappingNode:
		n.Kind = Map
		n.Fields, err = fields(from.Content, children)
	default:
		if from.ShortTag() != "!!null" {
			n.Kind, n.Text, n.literal = Scalar, from.Value, from.Style&yaml.LiteralStyle != 0
		}
	}
	if from.Anchor != "" {
		a[from] = n
	}
	return n, err
}

// fields pairs a map's keys and values. A key of the map's own wins over a
// merged one.
func fields(written []*yaml.Node, children []Node) ([]Field, error) {
	var own, merged []Field
	seen := map[string]bool{}
	for i := 0; i < len(children); i += 2 {
		at, key, value := written[i], children[i].Text, children[i+1]
		switch {
		case at.ShortTag() == "!!merge":
			merged = append(merged, value.Fields...)
			for _, item := range value.Items {
				merged = append(merged, item.Fields...)
			}
		case seen[key]:
			return nil, &Error{at.Line, fmt.Sprintf("the key %q is given twice", key)}
		default:
			seen[key] = true
			own = append(own, Field{key, at.Line, at.Column, value})
		}
	}
	for _, field := range merged {
		if !seen[field.Key] {
			seen[field.Key] = true
			own = append(own, field)
		}
	}
	return own, nil
}
