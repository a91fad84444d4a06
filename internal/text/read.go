// Package text turns users' files into strings, and strings into something
// that is safe to show.
package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText is returned for input that could only be read by guessing.
var ErrNotText = errors.New("it is not UTF-8, nor UTF-16 with a byte order mark")

// Read returns the text in r without its byte order mark and with LF line
// endings. It stops with an error after limit bytes.
func Read(r io.Reader, limit int64) (string, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, limit+1))
	switch {
	case err != nil:
		return "", err
	case int64(len(data)) > limit:
		return "", fmt.Errorf("it is larger than %d MiB", limit>>20)
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return "", ErrNotText
	}
	return UnixLines(string(data)), nil
}

// UnixLines replaces CRLF and CR with LF.
func UnixLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// ReadRegular is [Read] for a file that the user did not hand to gh safe. It reads only
// a regular file. Reading a device or a named pipe could block, and would take the
// content away from its real reader.
func ReadRegular(path string, limit int64) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return "", cmp.Or(err, errors.New("it is too large, or not a regular file"))
	}
	return ReadFile(path, limit)
}

// ReadFile is [Read] for the file at path.
func ReadFile(path string, limit int64) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	return Read(f, limit)
}
