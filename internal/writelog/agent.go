package writelog

import "os"

// CallingAgent names the agent that started this process. It goes by the
// variables that agents set for their commands, and returns "" for a person.
func CallingAgent() string {
	for _, mark := range []struct{ variable, agent string }{
		{"CODEX_THREAD_ID", "codex"},
		{"CODEX_SANDBOX", "codex"},
		{"CODEX_CI", "codex"},
		{"GEMINI_CLI", "gemini"},
		{"COPILOT_CLI", "copilot"},
		{"CURSOR_AGENT", "cursor"},
		{"OPENCODE", "opencode"},
		{"CLAUDECODE", "claude"},
	} {
		if os.Getenv(mark.variable) != "" {
			return mark.agent
		}
	}
	return os.Getenv("AI_AGENT")
}
