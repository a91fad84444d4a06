package request

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// MaxBody is the most bytes that are read of a request. Pushes and the uploads of
// release assets are streamed, and have no limit.
const MaxBody = 64 << 20

var errTooLarge = fmt.Errorf("the body is larger than %d MiB; push large files with git, or upload them as release assets", MaxBody>>20)

// readBody returns the body of req without its compression. It leaves the
// original bytes in req.
func readBody(req *http.Request) ([]byte, error) {
	if req.Body == nil || req.Body == http.NoBody {
		return nil, nil
	}
	if req.ContentLength > MaxBody {
		return nil, errTooLarge
	}
	sent, err := readLimited(req.Body, req.ContentLength)
	if err != nil {
		return nil, err
	}
	req.Body, req.ContentLength, req.TransferEncoding = io.NopCloser(bytes.NewReader(sent)), int64(len(sent)), nil
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(sent)), nil }
	req.Header.Del("Expect") // the client has had its answer
	if len(sent) == 0 {
		req.Body = http.NoBody
		return nil, nil
	}

	switch encoding := strings.ToLower(strings.Join(req.Header.Values("Content-Encoding"), ",")); encoding {
	case "", "identity":
		return sent, nil
	case "gzip":
		unpacked, err := gzip.NewReader(bytes.NewReader(sent))
		if err != nil {
			return nil, fmt.Errorf("the body is not gzip, as its header says: %w", err)
		}
		return readLimited(unpacked, 0)
	default:
		return nil, fmt.Errorf("the body has the encoding %q; send it plain, or as gzip", encoding)
	}
}

func readLimited(r io.Reader, expected int64) ([]byte, error) {
	body := bytes.NewBuffer(make([]byte, 0, max(expected, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r, MaxBody+1)); err != nil {
		return nil, fmt.Errorf("the body did not arrive whole: %w", err)
	}
	if body.Len() > MaxBody {
		return nil, errTooLarge
	}
	return body.Bytes(), nil
}
