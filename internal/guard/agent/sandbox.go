package agent

// Only Claude Code's sandbox is known to mount devices over files. A hook runs
// outside it and the payload does not mention it, so we read the settings. We
// cannot see settings that come from --settings or from a server.

import "slices"

// Sandboxed reports whether the settings turn on Claude Code's sandbox for a
// session that was started in dir.
func Sandboxed(dir string) bool {
	return ThisMachine().sandboxed(dir, false)
}

// sandboxed reports whether a command runs in the sandbox. If escapes is set,
// the command has asked to run outside it.
func (m Machine) sandboxed(dir string, escapes bool) bool {
	enabled := func(s claudeSettings) *bool { return s.Sandbox.Enabled }
	mayEscape := func(s claudeSettings) *bool { return s.Sandbox.AllowUnsandboxedCommands }
	managedDomains := func(s claudeSettings) *bool { return s.Sandbox.Network.AllowManagedDomainsOnly }

	levels := m.claudeSettings(dir)
	if escapes && !isOff(levels, mayEscape) {
		return false
	}
	// Under a strict policy, a project cannot turn the sandbox off.
	policy := only(levels, managed)
	if _, strict := effective(policy, managedDomains); strict || isOff(policy, mayEscape) {
		if _, on := effective(only(levels, managed, user), enabled); on {
			return true
		}
	}
	if s, on := effective(levels, enabled); s != nil {
		return on
	}
	return m.OS == "darwin" && slices.ContainsFunc(levels, func(s claudeSettings) bool { return s.Sandbox.Network.Covers == "everything" })
}
