package judge

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"gh-safe/internal/proxy/request"
	"gh-safe/internal/secret"
)

// withCredentials adds the request's own token, which may be in no variable.
func withCredentials(known secret.Set, header http.Header) secret.Set {
	_, token, _ := strings.Cut(header.Get("Authorization"), " ")
	if user, password, ok := (&http.Request{Header: header}).BasicAuth(); ok {
		// GitHub takes a token in either place, with a short word in the other.
		if token = password; len(user) > len(password) {
			token = user
		}
	}
	return slices.Clip(known).With(secret.Secret{Name: "its own GitHub token", Value: strings.TrimSpace(token)})
}

func checkSecrets(secrets secret.Set, w *request.Write) error {
	if err := secrets.Check("the request", strings.Join(w.Texts, "\x00")); err != nil {
		return err
	}
	for _, file := range w.Files {
		if err := checkFile(secrets, file); err != nil {
			return err
		}
	}
	return nil
}

// checkFile looks only for this machine's own secrets. A file may well hold
// something that looks like a key, such as a test's fixture.
func checkFile(secrets secret.Set, content []byte) error {
	return secrets.CheckValues("a file in the request", string(content))
}

// A scannedUpload checks a file while it is sent. It fails before the end of a
// secret goes out, so GitHub never gets a whole file.
type scannedUpload struct {
	io.ReadCloser
	secrets secret.Set
	window  []byte // the end of what has been read, in which a secret may have begun
	leak    atomic.Pointer[error]
}

func (u *scannedUpload) Read(p []byte) (int, error) {
	n, err := u.ReadCloser.Read(p)
	u.window = append(u.window, p[:n]...)
	if leak := checkFile(u.secrets, u.window); leak != nil {
		u.leak.Store(&leak)
		return 0, leak
	}
	keep := 0
	for _, s := range u.secrets {
		keep = max(keep, min(2*len(s.Value), len(u.window))) // CRLF can double a value
	}
	u.window = append(u.window[:0], u.window[len(u.window)-keep:]...)
	return n, err
}
