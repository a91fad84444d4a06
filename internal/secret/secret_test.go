package secret

import (
	"strings"
	"testing"

	"gh-safe/internal/exit"
)

func TestWhatCountsAsASecret(t *testing.T) {
	for pair, want := range map[string]bool{
		"ANTHROPIC_API_KEY=made-up-key-0123456789":                       true,
		"npm_token=made-up-0123456789":                                   true,
		"DBPASSWORD=correct horse battery":                               true,
		"SECRET_KEY_BASE=0123456789abcdef":                               true,
		"GH_PAT=made-up-0123456789":                                      true,
		"SIGNING_KEY=aBcDeFgHiJkLmNoP":                                   true,
		"AWS_SECRET_ACCESS_KEY=/Abc0defGhi1jklMno2pqr/Stu3vwxYz4abcDef5": true,

		"MAX_TOKENS=4096":                        false,
		"TOKEN_KIND=authentication":              false,
		"SSH_KEY=/home/user/.ssh/id_ed25519":     false,
		"SSH_KEY=~/.ssh/id_ed25519":              false,
		`SSH_KEY=C:\Users\user\id_ed25519`:       false,
		"DEPLOY_KEY=keys/deploy.pem":             false,
		"TOKEN_FILE=secrets/token.txt":           false,
		"GIT_CONFIG_KEY_0=safe.directory":        false,
		"KEYBOARD_LAYOUT=us-international-0123":  false,
		"TOKENIZERS_CACHE=made-up-0123456789":    false,
		"PATH=/usr/bin:/bin:/usr/local/bin:/opt": false,
	} {
		name, value, _ := strings.Cut(pair, "=")
		err := From([]string{pair}).Check("the body", "see "+value+".")
		if (err != nil) != want {
			t.Errorf("%s: %v", pair, err)
		}
		if err != nil && (exit.CodeOf(err) != exit.Refused || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), value)) {
			t.Errorf("%s: the refusal is %q", name, err)
		}
	}
}
