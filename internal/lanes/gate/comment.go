package gate

import (
	"regexp"
	"strings"
)

// hasTrigger reports whether trigger is in body as a whole word: not in a longer
// login, a team, a package or an address.
func hasTrigger(body, trigger string) bool {
	const (
		unspaced = `[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]` // these follow a name with no space
		before   = `(?:^|[^\pL\pN_@/-]|` + unspaced + `)`
		after    = `(?:$|[^\pL\pN_./-]|[./](?:$|[^\pL\pN])|` + unspaced + `)`
	)
	return regexp.MustCompile(`(?i)` + before + regexp.QuoteMeta(strings.ToValidUTF8(trigger, "\ufffd")) + after).MatchString(body)
}

// approval reports whether body ends with the phrase, and the start of the
// commit that it is tied to, if any.
func approval(body, phrase string) (commit string, approved bool) {
	body = strings.TrimSpace(body)
	last := strings.TrimSpace(body[strings.LastIndexAny(body, "\r\n")+1:])
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(phrase, "\ufffd"))
	match := regexp.MustCompile(`(?i)^` + quoted + `(?: at ([0-9a-f]{7,40}))?[.!]?$`).FindStringSubmatch(last)
	if match == nil {
		return "", false
	}
	return strings.ToLower(match[1]), true
}
