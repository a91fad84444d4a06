package check

import (
	"cmp"
	"slices"
	"strings"

	"gh-safe/internal/lanes/yamltree"
)

// holdings is what a job, or one value in it, is given.
type holdings struct {
	keys, writes []Evidence

	// unknown are the values that may be credentials, of a kind that only
	// their use can tell.
	unknown []Evidence
}

func (h *holdings) add(other holdings) {
	h.keys = append(h.keys, other.keys...)
	h.writes = append(h.writes, other.writes...)
	h.unknown = append(h.unknown, other.unknown...)
}

// as returns h with its unknown values taken to be of kind k.
func (h holdings) as(k kind) holdings {
	switch k {
	case modelKey: // a personal token that is handed to Copilot is both
		return holdings{keys: slices.Concat(h.keys, h.unknown, h.writes), writes: h.writes}
	case writeToken:
		return holdings{keys: h.keys, writes: slices.Concat(h.writes, h.unknown)}
	}
	return h
}

// A job is one job, with all that it inherits.
type job struct {
	workflow *workflow
	line     int
	body     yamltree.Node
	from     caller

	env     map[string]holdings // by upper-case name
	choices map[kind]string     // for each kind, a value of the matrix that suggests it
	copilot *Evidence           // where it runs Copilot CLI, whose key is any GitHub token
}

func newJob(w *workflow, field yamltree.Field, from caller) *job {
	j := &job{workflow: w, line: field.Line, body: field.Value, from: from, env: map[string]holdings{}, choices: map[kind]string{}}
	j.body.Get("strategy").Scalars("", func(_ string, choice yamltree.Node) {
		j.choices[cmp.Or(kindOf(choice.Text), kindOf(choice.Text+"_API_KEY"))] = choice.Text
	})
	for _, step := range j.body.Get("steps").Items {
		if run := step.Get("run"); runsCopilot(run.Text) {
			j.copilot = new(j.at(run.Line, "Copilot CLI, which uses the job's GitHub token"))
		}
	}
	return j
}

func (j *job) at(line int, what string) Evidence {
	return Evidence{Place: Place{j.workflow.path, line}, What: what}
}

func (j *job) holdings() holdings {
	held := j.permissions()
	if j.body.Get("uses").Kind == yamltree.Null { // env does not reach a called workflow
		held.add(j.setEnv(j.inheritedEnv()))
		held.add(j.setEnv(j.body.Get("env").Fields))
	}
	for _, field := range j.body.Fields {
		switch {
		case field.Key == "steps":
			for _, step := range field.Value.Items {
				held.add(j.step(step))
			}
		case field.Key == "secrets" && field.Value.Text == "inherit":
			held.add(j.allSecrets(field.Line, "secrets: inherit, to a workflow that cannot be read here"))
		case field.Key != "outputs": // which hand nothing to this job
			held.add(j.handed(field.Key, field.Value))
		}
	}
	if j.copilot != nil && len(held.keys) == 0 {
		held.keys = append(held.keys, *j.copilot)
	}
	return held
}

// inheritedEnv returns the workflow's variables that the job does not replace.
func (j *job) inheritedEnv() []yamltree.Field {
	if j.workflow.env.Kind == yamltree.Scalar { // env: ${{ fromJSON(...) }}
		return []yamltree.Field{{Value: j.workflow.env}}
	}
	own := map[string]bool{}
	for _, variable := range j.body.Get("env").Fields {
		own[variable.Key] = true
	}
	return slices.DeleteFunc(slices.Clone(j.workflow.env.Fields), func(v yamltree.Field) bool { return own[v.Key] })
}

// setEnv remembers what the variables hold, for ${{ env.NAME }} and $NAME.
func (j *job) setEnv(variables []yamltree.Field) holdings {
	var all holdings
	for _, variable := range variables {
		held := j.handed(variable.Key, variable.Value)
		all.add(held)
		// What is known has been counted. One value is enough to show the rest.
		j.env[strings.ToUpper(variable.Key)] = holdings{unknown: held.unknown[:min(1, len(held.unknown))]}
	}
	return all
}

// permissions returns what the job's own token can do. The nearest block
// replaces the others whole.
func (j *job) permissions() holdings {
	block, source := j.body.Get("permissions"), ""
	if block.Kind == yamltree.Null {
		block, source = j.workflow.permissions, ", inherited from the workflow"
	}
	switch {
	case block.Kind == yamltree.Null && j.from.permissions != nil:
		var copied holdings
		copied.add(*j.from.permissions)
		return copied
	case block.Kind == yamltree.Null:
		return holdings{writes: []Evidence{j.at(j.line, "no permissions are set, so the token may be able to write")}}
	case block.Kind != yamltree.Map && block.Text != "read-all":
		return holdings{writes: []Evidence{j.at(block.Line, "permissions: "+block.Text+source)}}
	}

	var held holdings
	for _, scope := range block.Fields {
		level := strings.ToLower(scope.Value.Text)
		evidence := j.at(scope.Line, scope.Key+": "+level+source)
		switch {
		case level == "none":
		case scope.Key == "models", scope.Key == "copilot-requests" && level != "read":
			held.keys = append(held.keys, evidence) // the token itself is the key
		case level != "read":
			held.writes = append(held.writes, evidence)
		}
	}
	return held
}

func (j *job) step(step yamltree.Node) holdings {
	held := j.setEnv(step.Get("env").Fields)
	uses := step.Get("uses")
	name, _, _ := strings.Cut(strings.ToLower(uses.Text), "@")
	action := action(name)
	held.add(holdings{unknown: []Evidence{j.at(uses.Line, "the action "+name)}}.as(action.provides()))

	for _, field := range step.Fields {
		switch field.Key {
		case "name", "if": // they reach no process
		case "with":
			for _, input := range field.Value.Fields {
				held.add(j.handed(input.Key, input.Value).as(action.takes(input.Key)))
				if action.loadsSecrets() {
					held.add(j.loaded(input.Value))
				}
			}
		default:
			held.add(j.handed(field.Key, field.Value))
		}
	}
	return held
}
