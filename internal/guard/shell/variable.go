package shell

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// A variable is a shell variable or a function. The parameters ("@") and the
// directory ("PWD") are variables too, so that one mechanism undoes them all.
type variable struct {
	expand.Variable
	function *function
	level    int // of the shell process that set it
}

// The runner's own variables, under names that a script cannot spell.
const (
	dirStack = "<pushd>" // what pushd has saved
	neverSet = "<unset>" // stands in for a variable whose default applies
)

func scalar(s string) expand.Variable { return expand.Variable{Set: true, Kind: expand.String, Str: s} }

func exported(s string) expand.Variable {
	v := scalar(s)
	v.Exported = true
	return v
}

func array(list []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: slices.Clip(list)}
}

func (v variable) equal(w variable) bool {
	return v.Set == w.Set && v.Str == w.Str && v.function == w.function && slices.Equal(v.List, w.List) && maps.Equal(v.Map, w.Map)
}

func (v variable) size() int {
	size := len(v.Str) + len(v.Map)*stepCost
	for _, s := range v.List {
		size += len(s) + itemCost
	}
	return size
}

// A binding is the earlier value of a name, saved so that it can be restored.
type binding struct {
	name    string
	was     variable
	existed bool
}

// variables holds the shell's variables, and a list of the changes to them. Undoing a
// subshell or a branch therefore costs only as much as it changed.
type variables struct {
	vars  map[string]variable
	trail []binding
}

func (s *variables) binding(name string) binding {
	v, ok := s.vars[name]
	return binding{name, v, ok}
}

func (s *variables) bind(b binding) {
	if b.existed {
		s.vars[b.name] = b.was
	} else {
		delete(s.vars, b.name)
	}
}

func (s *variables) set(name string, v variable) { s.restore([]binding{{name, v, true}}) }

// restore brings back what locals or a command's own assignments hid.
func (s *variables) restore(hidden []binding) {
	for _, b := range slices.Backward(hidden) {
		s.trail = append(s.trail, s.binding(b.name))
		s.bind(b)
	}
}

func (s *variables) mark() int { return len(s.trail) }

func (s *variables) rollback(mark int) {
	for _, b := range slices.Backward(s.trail[mark:]) {
		s.bind(b)
	}
	s.trail = s.trail[:mark]
}

func (s *variables) changesSince(mark int) map[string]variable {
	changes := map[string]variable{}
	for _, b := range s.trail[mark:] {
		if v, ok := s.vars[b.name]; ok {
			changes[b.name] = v
		}
	}
	return changes
}

// merge applies the changes of several paths, of which one is taken.
func (r *runner) merge(ends []map[string]variable) {
	values := map[string][]variable{}
	for _, end := range ends {
		for name, v := range end {
			values[name] = append(values[name], v)
		}
	}
	for name, candidates := range values {
		if len(candidates) < len(ends) {
			candidates = append(candidates, r.vars[name])
		}
		v := candidates[0]
		if slices.ContainsFunc(candidates, func(w variable) bool { return !v.equal(w) }) {
			v.Variable = r.agreed(candidates)
		}
		r.set(name, v)
	}
}

// anyOf returns what is known of a string that has one of several values. The result is
// unknown, but it keeps a [Tag], or a value that the observer says matters.
func (r *runner) anyOf(values []string) string {
	known := Unknown
	for _, value := range values {
		if inner := strings.Trim(value, Unknown); len(inner) <= shortValue && r.observer.Matters(inner) {
			known = Unknown + inner + Unknown
		}
		for name := range Tags(value) {
			known = Tag(name)
		}
	}
	return known
}

// agreed returns what is known of a variable that has one of several values. For an
// array, it keeps the leading elements that all the values share. That covers a script
// which adds flags to a command in separate branches.
func (r *runner) agreed(candidates []variable) expand.Variable {
	first := candidates[0]
	if first.Kind != expand.Indexed {
		var values []string
		for _, candidate := range candidates {
			values = append(values, candidate.Str)
		}
		v := scalar(r.anyOf(values))
		v.Exported = first.Exported
		return v
	}
	shared := first.List
	for _, v := range candidates {
		n := 0
		for n < len(shared) && n < len(v.List) && shared[n] == v.List[n] && shared[n] != Unknown {
			n++
		}
		shared = shared[:n:n]
	}
	return array(append(shared, Unknown))
}

// params returns $1 and the rest. Those of the agent's own shell are unknown.
func (r *runner) params() []string {
	if v, ok := r.vars["@"]; ok {
		return v.List
	}
	return []string{Unknown}
}

func (r *runner) setParams(args []string) { r.set("@", variable{Variable: array(args)}) }

// isOpenEnded reports whether the last word of list is unknown, and so may stand for
// several words.
func isOpenEnded(list []string) bool { return len(list) > 0 && list[len(list)-1] == Unknown }

// lookup returns a variable as an expansion sees it. The agent's shell may have a
// different environment from this process, so only the variables that name directories
// are taken from ours.
func (r *runner) lookup(name string) expand.Variable {
	params := r.params()
	if n, err := strconv.Atoi(name); err == nil && n > 0 && n <= len(params) {
		return scalar(params[n-1])
	} else if err == nil && n > 0 && !isOpenEnded(params) {
		return expand.Variable{}
	}
	if v, ok := r.vars[name]; ok && (v.Exported || v.level == r.level) {
		return v.Variable
	}
	switch name {
	case "@", "*":
		return array(params)
	case "#":
		if !isOpenEnded(params) {
			return scalar(strconv.Itoa(len(params)))
		}
	case "IFS", neverSet:
		return expand.Variable{}
	case "HOME", "USERPROFILE":
		if home, err := os.UserHomeDir(); err == nil {
			return exported(home)
		}
	case "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME", "TMPDIR":
		if value := os.Getenv(name); value != "" {
			return exported(value)
		}
	}
	return scalar(Unknown)
}

func (r *runner) value(name string) string { return r.lookup(name).String() }

// environment gives the expand package the runner's variables, and charges the
// budget for each one that it reads.
type environment struct{ *runner }

func (e environment) Get(name string) expand.Variable {
	v := e.lookup(name)
	if name == "IFS" && len(v.Str) <= shortValue {
		return v
	}
	if v.Str == Unknown && e.observer.Watches(name, e.vars[name].Set) {
		v.Str = Tag(name)
	}
	size := variable{Variable: v}.size()
	if e.exhausted() && size > shortValue || e.spent > 2*budget {
		v, size = scalar(Unknown), len(v.List)
	}
	e.spent += size + 32
	return v
}

func (e environment) Set(name string, v expand.Variable) error {
	e.store(name, v)
	return nil
}

func (environment) Each(func(string, expand.Variable) bool) {}
