package install

// A document is edited as text, at the offsets that hujson finds, so all that
// an edit does not touch stays as it was. Removing the last item of an object
// or array is the exact reverse of appending it.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	space = " \t\r\n"

	// maxBrackets bounds the parser's recursion.
	maxBrackets = 100_000
)

// A document is a JSON object that may have comments and trailing commas.
type document struct {
	text string
	root hujson.Value
}

// A location leads to a value by the names of members and the indexes of elements.
type location []string

func (l location) child(name string) location { return append(slices.Clip(l), name) }
func (l location) parent() location           { return l[:len(l)-1] }

// An item is a member of an object or an element of an array.
type item struct {
	name  string
	first *hujson.Value // the member's name, or the element
	value *hujson.Value
}

func parseDocument(text string) (*document, error) {
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return nil, errors.New("it has more than 100,000 objects and arrays")
	}
	// Without a last line break, hujson rejects a comment on the last line.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return &document{text, root}, nil
}

// splice replaces a span of the text. Values found before it are stale after.
func (d *document) splice(from, to int, with string) {
	d.text = d.text[:from] + with + d.text[to:]
	root, err := hujson.Parse([]byte(d.text + "\n"))
	if err != nil {
		panic("an edit broke the JSON: " + err.Error()) // before anything is written
	}
	d.root = root
}

// items returns what is in a container, and the space and comments before its
// closing bracket. Any other value has neither.
func items(v *hujson.Value) (list []item, closing string) {
	if v == nil {
		return nil, ""
	}
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			list = append(list, item{stringOf(&m.Name), &m.Name, &m.Value})
		}
		closing = string(container.AfterExtra)
	case *hujson.Array:
		for i := range container.Elements {
			list = append(list, item{strconv.Itoa(i), &container.Elements[i], &container.Elements[i]})
		}
		closing = string(container.AfterExtra)
	}
	return list, closing
}

// lastNamed returns the index of the item that counts: of two members with
// one name, agents take the last.
func lastNamed(list []item, name string) int {
	for i, it := range slices.Backward(list) {
		if it.name == name {
			return i
		}
	}
	return -1
}

// descend returns the value at a location under v, or nil.
func descend(v *hujson.Value, at ...string) *hujson.Value {
	for _, name := range at {
		list, _ := items(v)
		i := lastNamed(list, name)
		if i < 0 {
			return nil
		}
		v = list[i].value
	}
	return v
}

func (d *document) find(at location) *hujson.Value { return descend(&d.root, at...) }

// stringOf returns the string that v is, or "".
func stringOf(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}

// isEmpty reports whether v is a container with nothing in it, not even a comment.
func isEmpty(v *hujson.Value) bool {
	list, closing := items(v)
	return v != nil && strings.ContainsRune("{[", rune(v.Value.Kind())) && len(list) == 0 && strings.Trim(closing, space) == ""
}

// set gives a member of an object a value, which is JSON on one line.
func (d *document) set(at location, value []byte) {
	if v := d.find(at); v != nil {
		d.splice(v.StartOffset, v.EndOffset, string(value))
		return
	}
	d.add(at.parent(), at[len(at)-1], value)
}

// setString is set, but keeps the spelling of a string that is already right.
func (d *document) setString(at location, s string) {
	if stringOf(d.find(at)) != s {
		d.set(at, hujson.String(s))
	}
}

// add appends a member to an object, or with no name an element to an array,
// laid out as its neighbours are.
func (d *document) add(to location, name string, value []byte) {
	v := d.find(to)
	list, closing := items(v)
	comments, tail := cutLastLine(closing)
	eol := cmp.Or(lineBreak(tail), lineEnding(d.text))
	outer, unit := d.indentAt(v.StartOffset), d.indentUnit()

	lead, comma, trailingComma := eol+outer+unit, "", ""
	switch {
	case len(list) > 0:
		last := list[len(list)-1]
		if _, own := cutLastLine(string(last.first.BeforeExtra)); lineBreak(own) != "" {
			lead = eol + strings.TrimLeft(own, "\r\n")
		} else if lineBreak(tail) == "" {
			lead = own
		}
		if comma = ","; last.value.AfterExtra != nil {
			comma, trailingComma = "", ","
		}
	case len(to) > 0 && !strings.Contains(d.text[d.root.StartOffset:d.root.EndOffset], "\n"):
		lead = ""
	case comments == "":
		tail = eol + outer
	}

	laidOut, colon := string(value), ":"
	if indent, ownLine := strings.CutPrefix(lead, eol); ownLine {
		var b bytes.Buffer
		_ = json.Indent(&b, value, indent, unit) // value is our own JSON
		laidOut, colon = strings.ReplaceAll(b.String(), "\n", eol), ": "
	}
	if name != "" {
		laidOut = string(hujson.String(name)) + colon + laidOut
	}
	end := v.EndOffset - 1
	d.splice(end-len(closing), end, comma+comments+lead+laidOut+trailingComma+tail)
}

// remove takes out an item with its comma. Comments around it stay.
func (d *document) remove(at location) {
	list, _ := items(d.find(at.parent()))
	i := lastNamed(list, at[len(at)-1])
	before, after := string(list[i].first.BeforeExtra), string(list[i].value.AfterExtra)
	from, to := list[i].first.StartOffset-len(before), list[i].value.EndOffset+len(after)
	if d.text[to] == ',' {
		to++
	} else if i > 0 {
		from--
	}
	comments, _ := cutLastLine(before)
	if !hujson.Extra(comments).IsValid() && lineBreak(d.text[to:]) == "" {
		comments = before // a // comment needs its line break
	}
	if strings.Trim(after, space) != "" {
		comments = before + after
	}
	d.splice(from, to, comments)
}

// cutLastLine cuts the white space at the end of extra from its last line
// break on, or all of it if it has none.
func cutLastLine(extra string) (head, tail string) {
	cut := len(strings.TrimRight(extra, space))
	if i := strings.LastIndexByte(extra, '\n'); i >= cut {
		cut = len(strings.TrimSuffix(extra[:i], "\r"))
	}
	return extra[:cut], extra[cut:]
}

// lineBreak returns the one that s starts with, or "".
func lineBreak(s string) string {
	for _, eol := range []string{"\n", "\r\n"} {
		if strings.HasPrefix(s, eol) {
			return eol
		}
	}
	return ""
}

func (d *document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *document) indentUnit() string {
	if list, _ := items(&d.root); len(list) > 0 {
		if unit := d.indentAt(list[0].first.StartOffset); unit != "" {
			return unit
		}
	}
	return "  "
}
