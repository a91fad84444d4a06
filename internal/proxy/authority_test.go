package proxy

import (
	"bytes"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheAuthorityCannotVouchForOtherHosts(t *testing.T) {
	a, err := NewAuthority("API.example.test.")
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(a.PEM())
	for name, want := range map[string]bool{"api.example.test": true, "example.test": false, "bank.test": false, "192.0.2.1": false} {
		signed, err := a.sign(name)
		if err != nil {
			t.Fatal(err)
		}
		leaf, _ := x509.ParseCertificate(signed.Certificate[0])
		if _, err := leaf.Verify(x509.VerifyOptions{DNSName: name, Roots: roots}); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTrustEnvKeepsWhatEachProgramTrusted(t *testing.T) {
	for _, variable := range trustVariables {
		t.Setenv(variable.name, "")
	}
	dir := t.TempDir()
	file := func(content string) string {
		path := filepath.Join(dir, content)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	t.Setenv("SSL_CERT_FILE", file("for-all"))
	t.Setenv("NODE_EXTRA_CA_CERTS", file("for-node"))
	a, _ := NewAuthority("example.test")
	env, err := a.TrustEnv(dir, file("for-git"))
	if err != nil {
		t.Fatal(err)
	}
	bundles := map[string][]byte{}
	for _, pair := range env {
		name, path, _ := strings.Cut(pair, "=")
		bundles[name], _ = os.ReadFile(path)
	}
	for name, want := range map[string]string{"SSL_CERT_FILE": "for-all", "CURL_CA_BUNDLE": "for-all", "NODE_EXTRA_CA_CERTS": "for-node", "GIT_SSL_CAINFO": "for-git"} {
		if got := bundles[name]; !bytes.Contains(got, a.PEM()) || !bytes.Contains(got, []byte(want)) || bytes.Contains(got, []byte("PRIVATE KEY")) {
			t.Errorf("%s lacks the authority or %q, or holds a key", name, want)
		}
	}
}
