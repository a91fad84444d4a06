package shell

import (
	"maps"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (r *runner) store(name string, v expand.Variable) {
	if (variable{Variable: v}).size() > longestValue {
		v = scalar(Unknown)
	}
	_, inherited := os.LookupEnv(name)
	v.Exported = v.Exported || inherited || r.vars[name].Exported
	r.set(name, variable{Variable: v, level: r.level})
}

func (r *runner) setString(name, value string) { r.store(name, scalar(value)) }

// assign is [runner.setString] for an assignment that the script spells out.
func (r *runner) assign(name, value string) {
	r.observer.Assign(name, value)
	r.setString(name, value)
}

func (r *runner) export(name string) {
	v, ok := r.vars[name]
	if !ok {
		v.Variable = r.lookup(name)
	}
	v.Exported = true
	r.set(name, v)
}

// assignAll makes the assignments. With forCommand, they are the ones before a command:
// it exports them, and returns the values that they replace, to be restored afterwards.
func (r *runner) assignAll(assigns []*syntax.Assign, forCommand bool) (hidden []binding) {
	for _, a := range assigns {
		if a.Name == nil {
			continue
		}
		if forCommand {
			hidden = append(hidden, r.binding(a.Name.Value))
		}
		r.assignment(a)
		if forCommand {
			r.export(a.Name.Value)
		}
	}
	return hidden
}

func (r *runner) assignment(a *syntax.Assign) {
	name := a.Name.Value
	if a.Array == nil && a.Index == nil {
		value := r.literal(a.Value)
		if a.Append {
			value = r.config.Env.Get(name).String() + value
		}
		r.assign(name, value)
		return
	}

	elems := []*syntax.ArrayElem{{Index: a.Index, Value: a.Value}}
	var old expand.Variable
	if a.Array != nil {
		elems = a.Array.Elems
	}
	if _, ok := r.vars[name]; ok && (a.Append || a.Array == nil) {
		old = r.config.Env.Get(name)
	}
	if r.vars[name].Kind == expand.Associative {
		entries := map[string]string{}
		maps.Copy(entries, old.Map)
		for _, elem := range elems {
			if key, ok := elem.Index.(*syntax.Word); ok {
				entries[r.literal(key)] = r.literal(elem.Value)
			}
		}
		r.store(name, expand.Variable{Set: true, Kind: expand.Associative, Map: entries})
		return
	}
	list := slices.Clone(old.List)
	for _, elem := range elems {
		if i, known := r.number(elem.Index); known && i >= 0 && i < len(list) {
			list[i] = r.literal(elem.Value)
		} else if elem.Value != nil {
			list = append(list, r.fields(elem.Value)...)
		}
	}
	r.store(name, array(list))
}

// declare follows export, local, declare and their like.
func (r *runner) declare(c *syntax.DeclClause) {
	const mostOptions = 8
	var options []string
	has := func(letters string) bool { return strings.ContainsAny(strings.Join(options, ""), letters) }
	for _, a := range c.Args {
		var name, value string
		var hasValue bool
		if a.Name != nil {
			name = a.Name.Value
		} else if word := r.literal(a.Value); strings.HasPrefix(word, "-") {
			options = append(options[:min(len(options), mostOptions)], word)
			continue
		} else {
			name, value, hasValue = strings.Cut(word, "=")
		}
		if has("fFp") { // it is about a function, or only prints
			continue
		}
		if r.locals != nil && c.Variant.Value != "export" && c.Variant.Value != "readonly" && !has("g") {
			r.locals = append(r.locals, r.binding(name))
			if a.Naked && !hasValue {
				r.unset(name)
			}
		}
		if has("A") {
			r.store(name, expand.Variable{Set: true, Kind: expand.Associative})
		}
		if hasValue {
			r.assign(name, value)
		} else if !a.Naked {
			r.assignment(a)
		}
		switch {
		case has("ni"): // references and integers are not followed
			r.set(name, variable{Variable: scalar(Unknown), level: r.level})
		case c.Variant.Value == "export" || has("x"):
			r.export(name)
		}
	}
	r.status = likely
}
