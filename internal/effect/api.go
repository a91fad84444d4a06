package effect

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/argv"
	"gh-safe/internal/shell"
	"gh-safe/origin"
)

// A request is a call of GitHub's API, by whatever program.
type request struct {
	Write
	method, host, path string

	// Only a few requests need their content, which may be in a file.
	fields func() []field
}

// A field is a string in a request's content, under its path of keys.
type field struct {
	keys  []string
	value string
}

// api follows `gh api`.
func (a *Analysis) api(c *shell.Command, args []string) {
	line := apiFlags.Parse(args)
	if line.Has("help", "h") || len(line.Operands) == 0 {
		return
	}
	r := request{Write: Write{Command: "gh api", Run: c}, method: line.Value("method")}
	if r.method == "" && line.Has("field", "raw-field", "input") {
		r.method = "POST"
	}
	if line.On("silent") {
		r.Silencer = "--silent"
	} else if line.Value("jq") == "empty" {
		r.Silencer = "--jq empty"
	}
	r.host, r.path = auth.NormalizeHostname(cmp.Or(line.Value("hostname"), ghHost(c))), line.Operands[0]
	if strings.Contains(r.path, "://") && !r.locate(r.path) {
		return
	}
	r.fields = func() []field { return apiFields(c, line) }
	a.request(r)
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
		if file, ok := strings.CutPrefix(value, "@"); ok && flag.Name == "field" {
			value = c.Read(file)
		}
		keys := strings.FieldsFunc(key, func(r rune) bool { return r == '[' || r == ']' })
		if key != "query" && key != "operationName" && isGraphQL(line.Operands[0]) {
			keys = append([]string{"variables"}, keys...)
		}
		fields = append(fields, field{keys, value})
	}
	return fields
}

// locate takes host and path from a URL, and reports whether it is GitHub's API.
func (r *request) locate(address string) bool {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	authority, path, _ := strings.Cut(address, "/")
	host := strings.ToLower((&url.URL{Host: authority[strings.LastIndex(authority, "@")+1:]}).Hostname())
	r.host, r.path = auth.NormalizeHostname(host), path
	if !auth.IsEnterprise(r.host) {
		return strings.HasPrefix(host, "api.") || strings.HasPrefix(host, "uploads.")
	}
	for _, prefix := range []string{"api/v3/", "api/uploads/", "api/"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			r.path = rest
			return origin.KnownHost(r.host) || prefix == "api/v3/" && strings.HasPrefix(rest, "repos/")
		}
	}
	return false
}

func isGraphQL(path string) bool {
	return strings.Trim(path, "/") == "graphql" || strings.Contains(path, "://") && strings.HasSuffix(path, "/graphql")
}

func (a *Analysis) request(r request) {
	r.method = strings.ToUpper(r.method)
	if !slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, r.method) {
		return
	}
	path, _, _ := strings.Cut(r.path, "?")
	if isGraphQL(path) {
		if m, ok := readMutation(r.fields()); ok {
			for _, id := range m.ids {
				r.addID(id)
			}
			for _, name := range m.repositories {
				r.Targets = append(r.Targets, named(name, r.host)...)
			}
			a.add(r.Write)
		}
		return
	}

	parts := argv.Line{Operands: strings.Split(strings.Trim(path, "/"), "/")}
	switch parts.Operand(0) {
	case "markdown":
		return // it only renders
	case "repositories":
		if _, err := strconv.ParseUint(parts.Operand(1), 10, 64); err == nil {
			r.IDs = []string{"repositories/" + parts.Operand(1)}
		}
	case "orgs":
		if parts.Operand(2) != "repos" {
			r.Targets = ownedBy(parts.Operand(1), WholeOwner, r.host)
		}
	case "repos":
		rest := strings.Join(parts.After(3), "/")
		// An unknown part may be OWNER/REPO, so the end of the path says more than its parts.
		if strings.HasSuffix(path, "/releases/generate-notes") {
			return // it only drafts a text
		}
		r.OpensPullRequest = rest == "pulls"
		if rest != "forks" && rest != "generate" {
			r.Targets = a.pathTarget(r, parts.Operand(1), parts.Operand(2))
		}
		if _, branch, ok := strings.Cut(path, "/git/refs/heads/"); ok && (r.method == "DELETE" || valueOf(r.fields(), "force") == "true") {
			a.rewrite(a.place(r.Run.Dir), "origin", branch, r.method == "DELETE")
		}
	case shell.Unknown:
		if len(parts.Operands) == 1 && valueOf(r.fields(), "query") != "" {
			r.path = "graphql"
			a.request(r)
			return
		}
	}
	a.add(r.Write)
}

// pathTarget fills in gh's {owner} and {repo}.
func (a *Analysis) pathTarget(r request, owner, name string) []Target {
	fillsOwner, fillsName := owner == "{owner}" || owner == ":owner", name == "{repo}" || name == ":repo"
	if !fillsOwner && !fillsName || r.Run.Program != "gh" {
		return named(owner+"/"+name, r.host)
	}
	for _, t := range a.ghTarget(r.Run) {
		switch {
		case fillsOwner && fillsName:
			return []Target{t}
		case fillsOwner:
			return named(t.Owner+"/"+name, t.Host)
		default:
			return named(owner+"/"+cmp.Or(t.Name, shell.Unknown), t.Host)
		}
	}
	return nil
}

func valueOf(fields []field, key string) string {
	for _, f := range slices.Backward(fields) {
		if len(f.keys) == 1 && f.keys[0] == key {
			return f.value
		}
	}
	return ""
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
			fields = append(fields, field{keys, token})
		case bool:
			fields = append(fields, field{keys, strconv.FormatBool(token)})
		case json.Delim:
			for decoder.More() {
				if token == '[' {
					read(keys)
					continue
				}
				key, _ := decoder.Token()
				name, _ := key.(string)
				// The first two keys and the last say all that matters.
				read(append(slices.Clip(keys[:min(len(keys), 2)]), name))
			}
			_, _ = decoder.Token() // the closing bracket
		}
	}
	decoder.UseNumber()
	read(nil)
	return fields
}

// looseFields takes a string that starts a mutation for the query, and every
// other string for a variable that is named by the word before it.
func looseFields(text string) []field {
	var fields []field
	parts := strings.Split(strings.NewReplacer(`\"`, "'", `\n`, " ").Replace(text), `"`)
	for i := 1; i < len(parts); i += 2 {
		value := strings.TrimLeft(parts[i], " \n"+shell.Unknown)
		if strings.HasPrefix(value, "mutation") && strings.Contains(value, "{") {
			fields = append(fields, field{[]string{"query"}, strings.NewReplacer("'", `"`, shell.Unknown, " ").Replace(value)})
			continue
		}
		before := parts[i-1]
		if strings.Trim(before, " :[") == "" && i > 1 {
			before = parts[i-2]
		}
		words := strings.FieldsFunc(before, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(words) > 0 {
			fields = append(fields, field{[]string{"variables", words[len(words)-1]}, parts[i]})
		}
	}
	return fields
}
