//go:build !windows

package proxy

import "os"

// systemPEM returns the system's certificate authorities.
func systemPEM() []byte {
	for _, file := range []string{
		"/etc/ssl/certs/ca-certificates.crt",                // Debian, Ubuntu, Arch
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", // Fedora, RHEL
		"/etc/pki/tls/certs/ca-bundle.crt",                  // older Fedora and RHEL
		"/etc/ssl/ca-bundle.pem",                            // openSUSE
		"/etc/ssl/cert.pem",                                 // macOS, Alpine, the BSDs
	} {
		if certificates, err := os.ReadFile(file); err == nil {
			return certificates
		}
	}
	return nil
}
