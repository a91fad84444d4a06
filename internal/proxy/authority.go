package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"strings"
	"sync"
	"time"
)

// An Authority is a throwaway certificate authority for a fixed list of hosts.
// Its certificate is limited to their names, and its key never leaves memory.
type Authority struct {
	key  *ecdsa.PrivateKey
	root *x509.Certificate

	// Each host's certificate is signed when a client first asks for it.
	leaves map[string]func() (*tls.Certificate, error)
}

// NewAuthority returns an authority for hosts. Each is a name or an IP address,
// with a port unless that is 443.
func NewAuthority(hosts ...string) (*Authority, error) {
	if len(hosts) == 0 {
		return nil, errors.New("a certificate authority needs at least one host")
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	a := &Authority{key: key, leaves: map[string]func() (*tls.Certificate, error){}}

	// The random part keeps two nested authorities apart in one trust file.
	root := newTemplate("gh safe " + rand.Text()[:8])
	root.IsCA, root.MaxPathLenZero, root.KeyUsage = true, true, x509.KeyUsageCertSign
	for _, host := range hosts {
		address := Address(host)
		name, _, _ := net.SplitHostPort(address)
		if ip := net.ParseIP(name); ip != nil {
			root.PermittedIPRanges = append(root.PermittedIPRanges, onlyIP(ip))
		} else {
			root.PermittedDNSDomains = append(root.PermittedDNSDomains, name)
		}
		a.leaves[address] = sync.OnceValues(func() (*tls.Certificate, error) { return a.sign(name) })
	}
	// A kind of name that has no entry would be unlimited.
	if root.PermittedIPRanges == nil {
		root.PermittedIPRanges = []*net.IPNet{onlyIP(net.IPv4zero)}
	}
	if root.PermittedDNSDomains == nil {
		root.PermittedDNSDomains = []string{"invalid"}
	}

	der, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err != nil {
		return nil, err
	}
	a.root, err = x509.ParseCertificate(der)
	return a, err
}

// PEM returns the certificate that clients must trust. It holds no secret.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.root.Raw})
}

// Certificate returns the server certificate for one of the authority's hosts.
func (a *Authority) Certificate(host string) (*tls.Certificate, error) {
	leaf, ok := a.leaves[Address(host)]
	if !ok {
		return nil, errors.New("the certificate authority does not cover " + host)
	}
	return leaf()
}

func (a *Authority) covers(address string) bool { return a != nil && a.leaves[address] != nil }

func (a *Authority) sign(name string) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	leaf := newTemplate(name)
	leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(name); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{name}
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.root, key.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}

// newTemplate returns a certificate that outlasts any session. A long life costs
// nothing, because the key is gone when the process ends.
func newTemplate(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{
		Subject:               pkix.Name{Organization: []string{name}},
		NotBefore:             now.AddDate(0, 0, -1),
		NotAfter:              now.AddDate(1, 0, 0),
		BasicConstraintsValid: true,
	}
}

func onlyIP(ip net.IP) *net.IPNet {
	if short := ip.To4(); short != nil {
		ip = short
	}
	return &net.IPNet{IP: ip, Mask: net.CIDRMask(8*len(ip), 8*len(ip))}
}

// Address returns the one spelling of a host that the proxy compares: in lower
// case, without a final dot, and with a port, which is 443 if host has none.
func Address(host string) string {
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name = strings.Trim(host, "[]")
	}
	if port = strings.TrimLeft(port, "0"); port == "" {
		port = "443"
	}
	return net.JoinHostPort(strings.TrimSuffix(strings.ToLower(name), "."), port)
}
