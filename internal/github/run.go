package github

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/origin"
)

// trustRun makes transport trust the proxy of the `gh safe run` that this process is
// inside, if any. The run names its certificate in SSL_CERT_FILE, which Go 1.26
// ignores on macOS and Windows.
func trustRun(transport *http.Transport) {
	if os.Getenv(origin.RunVariable) == "" {
		return
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	certificates, _ := os.ReadFile(os.Getenv("SSL_CERT_FILE")) // without it, the request fails and says why
	roots.AppendCertsFromPEM(certificates)
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
}

// refusedByRun turns the message of a run's proxy back into a refusal with its hints.
func refusedByRun(message string) error {
	lines := strings.Split(strings.TrimPrefix(message, exit.RefusalPrefix), "\nhint: ")
	refusal := exit.Refused.Errorf("%s", lines[0])
	refusal.Hints = lines[1:]
	return refusal
}
