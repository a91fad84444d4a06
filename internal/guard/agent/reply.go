package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// A reply holds the fields of any agent's denial.
type reply struct {
	Specific *reply `json:"hookSpecificOutput,omitempty"`
	Event    string `json:"hookEventName,omitempty"`

	PermissionDecision       string `json:"permissionDecision,omitempty"`
	PermissionDecisionReason string `json:"permissionDecisionReason,omitempty"`

	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`

	Permission   string `json:"permission,omitempty"`
	UserMessage  string `json:"user_message,omitempty"`
	AgentMessage string `json:"agent_message,omitempty"`
}

// Denies reports whether the agent would take output for a denial.
func (a Agent) Denies(output []byte) bool {
	var got reply
	if json.Unmarshal(output, &got) != nil {
		return false
	}
	inner := cmp.Or(got.Specific, &got)
	reason := cmp.Or(inner.PermissionDecisionReason, inner.Reason, inner.AgentMessage)
	return reason != "" && bytes.Equal(encode(got), encode(a.deny(reason)))
}
