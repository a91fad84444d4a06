package engine

import (
	"strings"
	"testing"

	"gh-safe/internal/lanes/manifest"
)

func TestCopilotsAnswerIsItsLastMessage(t *testing.T) {
	printed := `{"type":"assistant.message","data":{"content":"Let me look."}}
{"type":"tool.execution_complete","data":{"content":{"text":"A file."}}}
{"type":"assistant.message","data":{"content":"NONE"}}
{"type":"assistant.message","data":{"content":""}}
{"type":"session.error","data":{"message":"Out of credit."}}
Not an event.
`
	var log strings.Builder
	answer, err := Of(manifest.Copilot).ReadAnswer(strings.NewReader(printed), 100, &log)
	if err != nil || answer != "NONE" || strings.Count(log.String(), "\n") != 2 || !strings.Contains(log.String(), "Out of credit.") {
		t.Errorf("got %q and %v, with the log %q", answer, err, &log)
	}
}

func TestAllOutputIsReadPastTheLimit(t *testing.T) {
	printed := strings.NewReader("A long answer.")
	if answer, err := Of(manifest.Claude).ReadAnswer(printed, 6, nil); err != nil || answer != "A long" || printed.Len() > 0 {
		t.Errorf("got %q and %v, with %d bytes unread", answer, err, printed.Len())
	}
}
