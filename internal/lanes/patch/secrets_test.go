package patch

import (
	"crypto/sha512"
	"encoding/base64"
	"strings"
	"testing"

	"gh-safe/internal/exit"
)

// madeUpKey returns text in the shape of a private key. It opens nothing.
func madeUpKey(seed string) string {
	sum := sha512.Sum512([]byte(seed))
	return "-----BEGIN " + "PRIVATE KEY-----\n" + base64.StdEncoding.EncodeToString(sum[:48]) + "\n-----END PRIVATE KEY-----\n"
}

func TestKeysAreRefusedOnlyInAddedLines(t *testing.T) {
	old, other := madeUpKey("old"), madeUpKey("other")
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for name, tt := range map[string]struct {
		change  files
		refused bool
	}{
		"a new file":          {files{".env": "KEY=" + other}, true},
		"a new file in CRLF":  {files{".env": crlf(other)}, true},
		"a second key":        {files{"fixture.pem": old + other}, true},
		"a replaced key":      {files{"fixture.pem": other}, true},
		"a line beside a key": {files{"fixture.pem": "A fixture.\n" + old}, false},
		"other line endings":  {files{"fixture.pem": crlf(old)}, false},
		"a moved key":         {files{"fixture.pem": gone, "moved.pem": old}, false},
		"a removed key":       {files{"fixture.pem": gone}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, t.TempDir())
			r.write(files{"fixture.pem": old})
			base := r.publish()
			r.write(tt.change)
			want := exit.OK
			if tt.refused {
				want = exit.Refused
			}

			if _, err := r.create(CreateOptions{}); exit.CodeOf(err) != want {
				t.Errorf("create: got %v, want exit code %d", err, want)
			}
			// Apply judges for itself, whatever create was allowed.
			file := must(r.create(CreateOptions{Allowed: must(ParseGlobs([]string{"*"}))(t)}))(t).Bytes()
			if _, err := r.apply(file, base); exit.CodeOf(err) != want {
				t.Errorf("apply: got %v, want exit code %d", err, want)
			}
			must(r.apply(file, base, "*"))(t)
		})
	}
}
