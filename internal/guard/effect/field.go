package effect

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
)

// A field is a string in a request's content, under its path of keys.
type field struct {
	keys     []string
	value    string
	fromFile bool
}

func valueOf(fields []field, key string) string {
	for _, f := range slices.Backward(fields) {
		if len(f.keys) == 1 && f.keys[0] == key {
			return f.value
		}
	}
	return ""
}

func apiFields(c *shell.Command, line argv.Line) []field {
	if line.Has("input") {
		return jsonFields(c.Read(line.Value("input")))
	}
	var fields []field
	for _, flag := range line.Flags {
		if flag.Name != "field" && flag.Name != "raw-field" {
			continue
		}
		key, value, _ := strings.Cut(flag.Value, "=")
		file, fromFile := strings.CutPrefix(value, "@")
		if fromFile = fromFile && flag.Name == "field"; fromFile {
			value = c.Read(file)
		}
		keys := strings.FieldsFunc(key, func(r rune) bool { return r == '[' || r == ']' })
		if key != "query" && key != "operationName" && isGraphQL(line.Operands[0]) {
			keys = append([]string{"variables"}, keys...)
		}
		fields = append(fields, field{keys, value, fromFile})
	}
	return fields
}

// jsonFields lists the values in a JSON text. If parts of it are unknown, it
// need not parse, and what can be made out is listed instead.
func jsonFields(text string) []field {
	if !json.Valid([]byte(text)) {
		return looseFields(text)
	}
	var fields []field
	decoder := json.NewDecoder(strings.NewReader(text))
	var read func(keys []string)
	read = func(keys []string) {
		switch token, _ := decoder.Token(); token := token.(type) {
		case string:
			fields = append(fields, field{keys: keys, value: token})
		case bool:
			fields = append(fields, field{keys: keys, value: strconv.FormatBool(token)})
		case json.Number:
			fields = append(fields, field{keys: keys, value: token.String()})
		case json.Delim:
			for decoder.More() {
				if token == '[' {
					read(keys)
					continue
				}
				key, _ := decoder.Token()
				name, _ := key.(string)
				// Only the first two keys and the last one are kept, because no rule looks at
				// the others.
				read(append(slices.Clip(keys[:min(len(keys), 2)]), name))
			}
			_, _ = decoder.Token() // the closing bracket
		}
	}
	decoder.UseNumber()
	read(nil)
	return fields
}

// looseFields extracts fields from JSON that does not parse. A string that starts a
// mutation becomes the query. Every other string becomes a variable, named by the word
// before it.
func looseFields(text string) []field {
	var fields []field
	parts := strings.Split(strings.NewReplacer(`\"`, "'", `\n`, " ").Replace(text), `"`)
	for i := 1; i < len(parts); i += 2 {
		value := strings.TrimLeft(parts[i], " \n"+shell.Unknown)
		if strings.HasPrefix(value, "mutation") && strings.Contains(value, "{") {
			fields = append(fields, field{keys: []string{"query"}, value: strings.NewReplacer("'", `"`, shell.Unknown, " ").Replace(value)})
			continue
		}
		before := parts[i-1]
		if strings.Trim(before, " :[") == "" && i > 1 {
			before = parts[i-2]
		}
		words := strings.FieldsFunc(before, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(words) > 0 {
			fields = append(fields, field{keys: []string{"variables", words[len(words)-1]}, value: parts[i]})
		}
	}
	return fields
}
