package gate

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTriggerIsAWholeWord(t *testing.T) {
	for body, want := range map[string]bool{
		"@claude": true, "Ask @Claude.": true, "(@claude, please)": true, "hi\r\n@claude: go": true, "@claudette and @claude": true, "**@claude**": true,
		"@claudeお願いします": true, "请@claude看看": true, "@claudeé": false,
		"claude": false, "@claudette": false, "@claude-bot": false, "@claude_2": false, "@claude/sdk": false,
		"me@claude.ai": false, "@claude.ai": false, "https://example.com/@claude": false, "@\u200bclaude": false,
	} {
		if got := hasTrigger(body, "@claude"); got != want {
			t.Errorf("hasTrigger(%q) = %v", body, got)
		}
	}
	if !hasTrigger("/c++ now", "/c++") || hasTrigger("/cc now", "/c++") {
		t.Error("the trigger is read as a pattern")
	}
}

func TestApproval(t *testing.T) {
	phrase := DefaultPolicy().Phrase
	for _, c := range []struct {
		body, commit string
		approved     bool
	}{
		{"P", "", true},
		{"go\r\n\r\n \tP! \r\n\r\n", "", true},
		{"go\n" + strings.ToUpper(phrase) + ".", "", true},
		{"go\nP at ABCDEF0.", "abcdef0", true},
		{body: "go P"},
		{body: "P\nthanks"},
		{body: "> P"},
		{body: "```\nP\n```"},
		{body: "P?"},
		{body: "P.."},
		{body: "no P"},
		{body: "P at abcdef"},
		{body: "P at main"},
		{body: "P. at abcdef0"},
	} {
		body := c.body
		if !strings.Contains(body, "WRITE") {
			body = strings.Replace(body, "P", phrase, 1)
		}
		if commit, approved := approval(body, phrase); commit != c.commit || approved != c.approved {
			t.Errorf("approval(%q) = %q, %v", body, commit, approved)
		}
	}
}

func TestOnlyTheLastLineApproves(t *testing.T) {
	phrase := DefaultPolicy().Phrase
	rapid.Check(t, func(t *rapid.T) {
		before, word := rapid.String().Draw(t, "before"), rapid.StringMatching(`[a-z?>*"]{1,8}`).Draw(t, "word")
		if _, approved := approval(before+"\n"+phrase, phrase); !approved {
			t.Fatal("the phrase does not approve")
		}
		for _, last := range []string{word + phrase, phrase + word, phrase + " " + word, phrase + "\n" + word} {
			if _, approved := approval(before+"\n"+last, phrase); approved {
				t.Fatalf("%q approves", last)
			}
		}
	})
}

func FuzzParseEvent(f *testing.F) {
	f.Add(`{"action": "created", "issue": {"number": 7, "pull_request": {}}, "comment": {"body": "@claude"}}`)
	f.Add("{\n\"issue\": [")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := ParseEvent(content); err != nil && !strings.Contains(err.Error(), "line ") {
			t.Errorf("the error names no line: %v", err)
		}
	})
}
