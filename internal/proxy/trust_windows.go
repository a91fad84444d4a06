package proxy

import (
	"encoding/pem"
	"syscall"
	"unsafe"
)

// systemPEM returns the certificate authorities in Windows's store of roots.
func systemPEM() []byte {
	name, _ := syscall.UTF16PtrFromString("ROOT")
	store, err := syscall.CertOpenSystemStore(0, name)
	if err != nil {
		return nil
	}
	defer syscall.CertCloseStore(store, 0) //nolint:errcheck // only read

	var all []byte
	var certificate *syscall.CertContext
	for {
		if certificate, _ = syscall.CertEnumCertificatesInStore(store, certificate); certificate == nil {
			return all
		}
		der := unsafe.Slice(certificate.EncodedCert, certificate.Length)
		all = append(all, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
}
