package proxy

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A trustVariable is an environment variable that names a file of certificate
// authorities for some family of programs.
type trustVariable struct {
	name string

	// adds is true if the file adds to a program's own list, and false if it
	// replaces that list.
	adds bool

	// onlyIfSet marks a variable whose programs otherwise read one of the others.
	onlyIfSet bool
}

var trustVariables = []trustVariable{
	{name: "SSL_CERT_FILE"}, // Go, OpenSSL, Python, Ruby and most Rust programs
	{name: "CURL_CA_BUNDLE"},
	{name: "REQUESTS_CA_BUNDLE"},
	{name: "GIT_SSL_CAINFO"},
	{name: "NODE_EXTRA_CA_CERTS", adds: true},
	{name: "DENO_CERT", adds: true},
	{name: "CARGO_HTTP_CAINFO", onlyIfSet: true},
	{name: "CODEX_CA_CERTIFICATE", onlyIfSet: true},
	{name: "NIX_SSL_CERT_FILE", onlyIfSet: true},
	{name: "PIP_CERT", onlyIfSet: true},
	{name: "npm_config_cafile", onlyIfSet: true},
	{name: "NPM_CONFIG_CAFILE", onlyIfSet: true},
}

func certFilesFromEnv() []string {
	var files []string
	for _, variable := range trustVariables {
		if file := os.Getenv(variable.name); file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// Roots returns the system's certificate authorities, and those in files. A file
// that cannot be read adds none.
func Roots(files ...string) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, file := range files {
		certificates, _ := os.ReadFile(file)
		pool.AppendCertsFromPEM(certificates)
	}
	return pool
}

// TrustEnv writes files into dir, and returns the NAME=VALUE pairs that make
// common programs trust the authority. Each program also keeps what it trusts
// under this process's environment.
//
// The files in gitFiles are those that git's own settings name. They are added
// for git, because the variable overrides those settings.
func (a *Authority) TrustEnv(dir string, gitFiles ...string) ([]string, error) {
	// Go's platform verifiers on macOS and Windows ignore SSL_CERT_FILE unless
	// this setting, which is new in Go 1.27, is on.
	env := []string{"GODEBUG=" + strings.TrimPrefix(os.Getenv("GODEBUG")+",x509sslcertoverrideplatform=1", ",")}

	written := map[string]string{} // from a bundle's sources to its path
	for _, variable := range trustVariables {
		own := os.Getenv(variable.name)
		if own == "" && variable.onlyIfSet {
			continue
		}
		sources := []string{own}
		if !variable.adds {
			sources[0] = cmp.Or(own, os.Getenv("CURL_CA_BUNDLE"), os.Getenv("SSL_CERT_FILE"), systemSource)
		}
		if variable.name == "SSL_CERT_FILE" {
			sources[0] = cmp.Or(own, systemSource)
		}
		if variable.name == "GIT_SSL_CAINFO" && own == "" {
			sources = append([]string{systemSource}, append(sources, gitFiles...)...)
		}
		sources = slices.Compact(sources)

		key := strings.Join(sources, "\n")
		if written[key] == "" {
			written[key] = filepath.Join(dir, fmt.Sprintf("trust-%d.pem", len(written)))
			if err := os.WriteFile(written[key], a.bundle(sources), 0o644); err != nil {
				return nil, err
			}
		}
		env = append(env, variable.name+"="+written[key])
	}
	wget, err := wgetSettings(dir, written[cmp.Or(os.Getenv("SSL_CERT_FILE"), systemSource)])
	return append(env, "SYSTEM_WGETRC="+wget), err
}

// wgetSettings writes a copy of wget's system settings that also names bundle. Where
// wget is built with GnuTLS, it has no variable for certificates.
func wgetSettings(dir, bundle string) (path string, err error) {
	settings, _ := os.ReadFile(cmp.Or(os.Getenv("SYSTEM_WGETRC"), "/etc/wgetrc")) // there may be none
	path = filepath.Join(dir, "wgetrc")
	return path, os.WriteFile(path, fmt.Appendf(settings, "\nca_certificate = %s\n", bundle), 0o600)
}

// systemSource stands for the system's authorities in a list of files.
const systemSource = "\x00system"

func (a *Authority) bundle(sources []string) []byte {
	parts := [][]byte{a.PEM()}
	for _, source := range sources {
		if source == systemSource {
			parts = append(parts, systemPEM())
		} else if certificates, err := os.ReadFile(source); err == nil {
			// A byte order mark is only understood at the start of a file.
			parts = append(parts, bytes.TrimPrefix(certificates, []byte("\ufeff")))
		}
	}
	return bytes.Join(parts, []byte("\n"))
}
