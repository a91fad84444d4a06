// Package agent knows the coding agents: what each sends to a hook, how it
// wants to be told no, and where it keeps its settings. Each agent's files are
// named after it.
//
// A hook denies in the agent's own JSON, or prints nothing. It never says
// "allow", which would skip the user's prompt, and it adds no field of its
// own, since Codex drops a reply that has one.
package agent

import (
	"encoding/json"
	"slices"

	"gh-safe/internal/guard"
)

// A Name is an agent as --agent spells it.
type Name string

// An Agent is one product's side of the hook.
type Agent struct {
	Name  Name
	Title string

	// Event is the list under "hooks" that holds the guard's entry.
	Event string
	// Versioned says that a settings file with hooks starts with "version": 1.
	Versioned bool
	// Comments says that the agent can read settings that are not strict JSON.
	Comments bool
	// PlainUTF8 says that the agent cannot read settings that are in UTF-16 or
	// start with a byte order mark, as Windows PowerShell saves them.
	PlainUTF8 bool
	// NextStep is what the user still has to do once the hook is registered.
	NextStep string

	// Files says where the agent keeps its user's configuration.
	Files func(Machine) Files
	// Entry returns what registers the hook in the agent's settings. An agent
	// that has plugins in place of hooks has Script instead, which returns the
	// whole of the plugin's file.
	Entry  func(Hook) Entry
	Script func(Hook) string
	// Obstacles lists what keeps the agent from running a registered hook.
	Obstacles func(Machine, Registered) []Obstacle

	// PluginFiles lists the hook files of the plugins that are turned on. It is
	// nil unless the guard can come as a plugin.
	PluginFiles func(Machine) []string

	// read turns a payload into a call. It may leave Dir and Project empty, and
	// the payload's "cwd" then stands in. Dir may be relative to "cwd".
	read   func(Machine, payload) guard.Call
	sample func(m Machine, input json.RawMessage) payload
	deny   func(reason string) reply

	// hasSandbox is nil unless the agent's sandbox is known to mask files.
	hasSandbox func(m Machine, p payload, project string) bool
}

// All lists the agents.
func All() []Agent {
	return []Agent{claude(), codex(), copilot(), gemini(), cursor(), openCode()}
}

// Names lists the agents' names.
func Names() []Name {
	var names []Name
	for _, a := range All() {
		names = append(names, a.Name)
	}
	return names
}

// Named returns the agents that have one of the names.
func Named(names ...Name) []Agent {
	return slices.DeleteFunc(All(), func(a Agent) bool { return !slices.Contains(names, a.Name) })
}

// Files are an agent's user-level files.
type Files struct {
	Dir      string // exists once the agent has been used
	Settings string // holds the hook

	// Instructions starts with the instruction file that the agent reads now.
	// The others are files that an earlier install may have written to. It is
	// empty if the agent has no such file.
	Instructions []string
}

// Registered is the guard's hook as it stands in an agent's settings.
type Registered struct {
	Entry, Handler int // its place in the event's list, and in its group
	Matcher        string
	Fields         json.RawMessage // the whole handler, with any fields that the user has added
}

// An Obstacle is a setting that stands between an agent and its hook.
type Obstacle struct {
	Problem string
	Hint    string
	Unsure  bool // the hook may run all the same
}
