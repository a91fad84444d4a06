package check

import (
	"maps"
	"slices"
	"strings"

	"gh-safe/internal/lanes/yamltree"
	"gh-safe/internal/secret"
)

// handed returns the credentials in a value that is given under key.
func (j *job) handed(key string, value yamltree.Node) holdings {
	var held holdings
	value.Scalars(key, func(key string, scalar yamltree.Node) {
		if isStoredSecret(scalar.Text) {
			held.add(holdings{unknown: []Evidence{j.at(scalar.Line, key)}}.as(kindOf(key)))
		}
		if signsInByCloud(key, scalar.Text) {
			held.keys = append(held.keys, j.at(scalar.Line, key))
		}
		lineAt := scalar.Lines()
		for _, ref := range references(scalar.Text) {
			held.add(j.resolve(ref, lineAt(ref.offset)).as(kindOf(ref.assignedTo)).as(kindOf(key)))
		}
	})
	return held
}

// isStoredSecret reports whether a literal is a real key, or 1Password's
// reference to one. Any other literal is a stand-in for tests.
func isStoredSecret(value string) bool {
	const shortestKey = 48
	return strings.HasPrefix(value, "op://") || strings.HasPrefix(value, "sk-") && len(value) >= shortestKey
}

// resolve returns what a reference may be worth, going by its own name.
func (j *job) resolve(ref reference, line int) holdings {
	name := strings.ToUpper(ref.name)
	unknown := holdings{unknown: []Evidence{j.at(line, ref.text)}}
	switch ref.context {
	case "env":
		return j.env[name]
	case "shell":
		if held, ok := j.env[name]; ok {
			return held
		}
		// A script that computes GH_TOKEN mostly copies the job's own.
		if kindOf(ref.assignedTo) == modelKey {
			return holdings{keys: []Evidence{j.at(line, ref.assignedTo+", set by a script")}}
		}
	case "vars", "inputs", "steps", "needs":
		return unknown
	case "secrets":
		unknown.unknown[0].IsSecret = true
		return j.secret(ref, line, unknown)
	}
	return holdings{}
}

func (j *job) secret(ref reference, line int, unknown holdings) holdings {
	name := strings.ToUpper(ref.name)
	switch {
	case ref.computed:
		// secrets[matrix.key], or secrets[format('{0}_API_KEY', matrix.provider)].
		return unknown.as(kindOf(j.choices[modelKey] + "_" + name)).as(kindOf(j.choices[writeToken] + "_" + name))
	case name == "":
		return j.allSecrets(line, "every secret, model keys included")
	case name == "GITHUB_TOKEN":
		return holdings{} // the permissions say what it can do
	case j.from.secrets != nil:
		if held, passed := j.from.secrets[name]; passed || j.body.Get("environment").Kind == yamltree.Null {
			return held
		}
	}
	// A token that is named for Copilot is its key only where Copilot runs.
	// Elsewhere it is a personal token, say to assign issues.
	if j.copilot == nil && isCopilotToken(name) {
		return unknown
	}
	return unknown.as(kindOf(name))
}

// allSecrets returns what a job holds that is handed the whole context.
func (j *job) allSecrets(line int, what string) holdings {
	if j.from.secrets == nil {
		return holdings{keys: []Evidence{j.at(line, what)}}
	}
	var held holdings
	for _, name := range slices.Sorted(maps.Keys(j.from.secrets)) {
		held.add(j.from.secrets[name])
	}
	return held
}

// loaded returns the keys that an input asks a secret store for.
func (j *job) loaded(input yamltree.Node) holdings {
	var held holdings
	for _, name := range secret.ModelKeys {
		if i := strings.Index(input.Text, name); i >= 0 {
			held.keys = append(held.keys, j.at(input.Lines()(i), name+", from a secret store"))
		}
	}
	return held
}
