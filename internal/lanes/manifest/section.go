package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/lanes/yamltree"
	"gh-safe/internal/text"
)

// A section is a map that is being read. Its methods note a mistake and return
// the zero value, so that reading goes on and finds the rest.
type section struct {
	yamltree.Field
	problems *Problems
	known    []string
}

func newSection(problems *Problems, field yamltree.Field) *section {
	if kind := field.Value.Kind; kind != yamltree.Map && kind != yamltree.Null {
		problems.Add(field.Line, "%s must be a map of `key: value` lines", field.Key)
		return &section{Field: yamltree.Field{Line: field.Line}, problems: new(Problems)}
	}
	return &section{Field: field, problems: problems}
}

// field returns the field with that key, or the zero Field.
func (s *section) field(key string) yamltree.Field {
	s.known = append(s.known, key)
	for _, field := range s.Value.Fields {
		if field.Key == key {
			return field
		}
	}
	return yamltree.Field{}
}

// finish reports the keys that nothing has asked for.
func (s *section) finish() {
	for _, field := range s.Value.Fields {
		if slices.Contains(s.known, field.Key) {
			continue
		}
		suggestion := ""
		if i := slices.IndexFunc(s.known, func(key string) bool { return stem(key) == stem(field.Key) }); i >= 0 {
			suggestion = "; did you mean " + s.known[i] + "?"
		}
		s.problems.Add(field.Line, "unknown key %q%s", field.Key, suggestion)
	}
}

// stem drops what people get wrong in a key: case, separators and the plural.
func stem(key string) string {
	return strings.TrimSuffix(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(key)), "s")
}

func (s *section) has(key string) bool {
	value := s.field(key).Value
	return value.Kind > yamltree.Scalar || strings.TrimSpace(value.Text) != ""
}

func (s *section) require(key string) {
	if !s.has(key) {
		s.problems.Add(max(s.Line, s.field(key).Line), "%s needs a value for %s", s.Key, key)
	}
}

// only reports those of the keys that are given although they do not apply.
func (s *section) only(applies bool, when string, keys ...string) {
	for _, key := range keys {
		if !applies && s.has(key) {
			s.problems.Add(s.field(key).Line, "%s is only for %s", key, when)
		}
	}
}

func (s *section) text(key string, f form) string { return s.scalar(key, s.field(key).Value, f) }

// list also takes a single value without brackets.
func (s *section) list(key string, f form) []string {
	node := s.field(key).Value
	items := node.Items
	if node.Kind != yamltree.List {
		items = []yamltree.Node{node}
	}
	var values []string
	for _, item := range items {
		if value := s.scalar(key, item, f); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func (s *section) scalar(key string, node yamltree.Node, f form) string {
	value := strings.TrimSpace(node.Text)
	switch {
	case node.Kind > yamltree.Scalar:
		s.problems.Add(node.Line, "%s must be text, not a list or map", key)
	case value == "" || f.description == "":
		return value
	case strings.Contains(value, "${{"):
		s.problems.Add(node.Line, "%s cannot hold an Actions expression", key)
	case !f.matches(value):
		s.problems.Add(node.Line, "%s must be %s, not %q", key, f.description, text.Excerpt(value, 80))
	default:
		return value
	}
	return ""
}

func (s *section) number(key string, most int) int {
	n, _ := strconv.Atoi(s.text(key, form{fmt.Sprintf("a number from 1 to %d", most), func(value string) bool {
		return within(value, 1, most)
	}}))
	return n
}

func (s *section) boolean(key string) bool {
	return choose(s, key, []string{"true", "false"}) == "true"
}

func choose[T ~string](s *section, key string, choices []T) T {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	last := len(words) - 1
	return T(strings.ToLower(s.text(key, form{strings.Join(words[:last], ", ") + " or " + words[last], func(value string) bool {
		return slices.Contains(words, strings.ToLower(value))
	}})))
}
