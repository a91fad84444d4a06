package fakemodel

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

// The real agents check the replies, in script/agents. This checks the choice of step.
func TestEachProtocolFollowsTheScript(t *testing.T) {
	for _, tt := range []struct{ path, header, tools, history string }{
		{"/v1/messages", "X-Api-Key", `[{}]`, `"messages":[{"content":"Go."},{"content":[{"type":"tool_result","content":[{"text":"first"}]}]}]`},
		{"/v1/responses", "Authorization", `[{}]`, `"input":[{"content":"Go."},{"type":"function_call_output","output":"first"}]`},
		{"/v1/chat/completions", "Authorization", `[{}]`, `"messages":[{"content":"Go."},{"role":"tool","content":"first"}]`},
		{"/m:streamGenerateContent", "X-Goog-Api-Key", `[{"functionDeclarations":[{}]}]`, `"contents":[{"parts":[{"text":"Go."},{"functionResponse":{"response":{"output":"first"}}}]}]`},
	} {
		var m Model
		m.Play("Another prompt.", Say("wrong"), Say("wrong"))
		script := m.Play("Go.", Say("wrong"), func(results []string) Reply {
			return Reply{Text: "\"100%\"\n", Tool: "after_" + results[0], Arguments: []byte(`{"a":"%s"}`)}
		})
		ask := func(tools string) string {
			request := httptest.NewRequest(http.MethodPost, tt.path, strings.NewReader(`{"tools":`+tools+`,`+tt.history+`}`))
			request.Header.Set(tt.header, "key")
			answer := httptest.NewRecorder()
			m.ServeHTTP(answer, request)
			return answer.Body.String()
		}
		if got := ask("[]"); !strings.Contains(got, LastWords) || script.Results() != nil {
			t.Errorf("%s: a request without tools got %s", tt.path, got)
		}
		got := ask(tt.tools)
		if !strings.Contains(got, "after_first") || !slices.Equal(script.Results(), []string{"first"}) || m.Requests()[1].Key != "key" {
			t.Errorf("%s: got %s after %v", tt.path, got, m.Requests())
		}
		for line := range strings.Lines(got) {
			if data, ok := strings.CutPrefix(line, "data: {"); ok && !json.Valid([]byte("{"+data)) {
				t.Errorf("%s: not JSON: %s", tt.path, line)
			}
		}
	}
}
