package secret

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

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
		"DB_PASS=made-up-0123456789":                                     true,
		"MYSQL_PWD=made-up-0123456789":                                   true,
		"DB_PASSWORD=unguessability":                                     true,

		"PWD=C:/projects/widgets":                false,
		"BYPASS_HOSTS=one.example.com":           false,
		"PASSWORD_STORE=secretservice":           false,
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

func TestAURLsPassword(t *testing.T) {
	for _, tt := range []struct {
		url, content string
		refused      bool
	}{
		{"postgres://app:MadeUp0123456789@db.test/x", "the password is MadeUp0123456789", true},
		{"redis://:Made%2FUp0123456789@db.test", "it is Made/Up0123456789", true},
		{"amqp://app:s3cr3t@db.test", "use amqp://app:s3cr3t@db.test", true},
		{"amqp://app:s3cr3t@db.test", "s3cr3t is a poor password", false},
		{"postgres://postgres:postgres@localhost/dev", "use postgres://postgres:postgres@localhost/dev", false},
		{"https://registry.test:8443/made-up-scope/@name", "8443/made-up-scope/", false},
	} {
		if err := From([]string{"SERVICE_URL=" + tt.url}).Check("the body", tt.content); (err != nil) != tt.refused {
			t.Errorf("%s in %q: %v", tt.url, tt.content, err)
		}
	}
}

func TestAKeyOfManyLinesIsFoundInAnyLayout(t *testing.T) {
	lines := []string{"-----BEGIN KEY-----", "MadeUpLine0123456789abcdef", "-----END KEY-----"}
	for _, stored := range []string{"\n", "\r\n"} {
		set := From([]string{"APP_KEY=" + strings.Join(lines, stored)})
		for _, written := range []string{"\n", "\r\n", "\r", "\n> ", "\n    ", `\n`} {
			if set.CheckValues("the body", "log: "+strings.Join(lines, written)) == nil {
				t.Errorf("stored with %q and written with %q, it passes", stored, written)
			}
		}
		if err := set.Check("the body", "A key starts with "+lines[0]); err != nil {
			t.Error(err)
		}
	}
}

// The samples are put together here, so that no scanner takes this file for a leak.
const (
	drawn     = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	keyStart  = "-----BEGIN RSA PRIVATE" + " KEY-----"
	sampleKey = keyStart + "\n" + drawn + drawn + "\n-----END RSA PRIVATE KEY-----"
)

var samples = []string{
	"ghp_" + drawn, "npm_" + drawn, "AIza" + drawn[:35], "AKIA" + strings.ToUpper(drawn[:16]), "sk-ant-" + "api03-" + drawn + drawn,
	"github_pat_" + drawn + "_" + drawn + drawn, sampleKey, strings.ReplaceAll(sampleKey, "\n", `\n`), strings.ReplaceAll(sampleKey, "\n", "\r\n> "),
}

func TestOrdinaryTextHasNoFormat(t *testing.T) {
	for _, content := range []string{
		"Set it to ghp_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7EXAMPLE", "npm_config_registry", "Tokens start with ghp_ or github_pat_.",
		"The file starts with " + keyStart + ", as 0b69fa1c0b69fa1c0b69fa1c0b69fa1c0b69fa1c shows.",
		"-----BEGIN CERTIFICATE-----\n" + drawn + drawn, "task-proj-" + drawn + drawn, "ghs_is_the_prefix_of_an_installation_token_in_this_test",
	} {
		if err := CheckFormats("the body", content); err != nil {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAFormatIsRefusedAndRedactedWhereverItStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.String().Draw(t, "before") + rapid.SampledFrom([]string{" ", "=", `"`, "\n", `\n`}).Draw(t, "gap")
		content := before + rapid.SampledFrom(samples).Draw(t, "sample") + " " + rapid.String().Draw(t, "after")
		if err := Set(nil).Check("the body", content); exit.CodeOf(err) != exit.Refused {
			t.Fatalf("got %v", err)
		}
		if clean := Set(nil).Redact(content); strings.Contains(strings.ToUpper(clean), strings.ToUpper(drawn[:16])) {
			t.Fatalf("redacted to %q", clean)
		}
	})
}

func FuzzRedact(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if found := CheckFormats("it", content) != nil; found && !strings.Contains(Set(nil).Redact(content), "[secret]") {
			t.Fatalf("%q is refused, but not redacted", content)
		}
	})
}
