package proxy

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"sync"
)

// newForwarder returns a handler that sends each request through transport, and
// streams the answer back unchanged. Websockets work too.
func newForwarder(transport http.RoundTripper) http.Handler {
	forwarder := &httputil.ReverseProxy{
		// ReverseProxy would drop the parts of a query that Go does not parse.
		Rewrite:    func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport:  transport,
		BufferPool: &copyBuffers,
		ErrorLog:   silentLog(),
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			writeError(w, http.StatusBadGateway, "gh safe: no answer from "+r.Host+": "+err.Error())
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A nil entry keeps net/http from making up a header that the server left out.
		w.Header()["Content-Type"], w.Header()["Date"] = nil, nil
		// A server may start its answer while the request is still arriving.
		// HTTP/2 always allows that, and reports no error here.
		_ = http.NewResponseController(w).EnableFullDuplex()
		forwarder.ServeHTTP(w, r)
	})
}

// ErrorResponse returns an answer in the form of GitHub's own errors, so that a
// client shows message as it would show theirs.
func ErrorResponse(status int, message string) *http.Response {
	return Response(status, jsonType, errorBody(message))
}

// Response returns an answer that an [Interceptor] gives by itself.
func Response(status int, contentType string, body []byte) *http.Response {
	return &http.Response{
		StatusCode:    status,
		Header:        http.Header{"Content-Type": {contentType}},
		Body:          io.NopCloser(bytes.NewReader(body)),
		ContentLength: int64(len(body)),
	}
}

const jsonType = "application/json; charset=utf-8"

func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(status)
	_, _ = w.Write(errorBody(message)) // a client that has left needs no answer
}

func errorBody(message string) []byte {
	body, _ := json.Marshal(struct { // a string always encodes
		Message string `json:"message"`
	}{message})
	return append(body, '\n')
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

const copyBufferSize = 32 << 10

var copyBuffers bufferPool

type bufferPool struct{ pool sync.Pool }

func (b *bufferPool) Get() []byte {
	if buffer, ok := b.pool.Get().(*[copyBufferSize]byte); ok {
		return buffer[:]
	}
	return make([]byte, copyBufferSize)
}

func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*[copyBufferSize]byte)(buffer)) }
