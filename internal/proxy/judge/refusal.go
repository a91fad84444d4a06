package judge

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"gh-safe/internal/proxy"
	"gh-safe/internal/proxy/request"
)

// refusalResponse puts a refusal into the form in which GitHub would say no. The
// status is 403 for GraphQL too, so that no client takes it for a success.
func refusalResponse(protocol request.Protocol, message string) *http.Response {
	switch protocol {
	case request.Git: // git prints a plain text, and nothing else
		return proxy.Response(http.StatusForbidden, "text/plain; charset=utf-8", []byte(message+"\n"))
	case request.GraphQL:
		type problem struct {
			Type    string `json:"type"`
			Message string `json:"message"`
		}
		firstLine, _, _ := strings.Cut(message, "\n")
		body, _ := json.Marshal(struct { // strings always encode
			Message string    `json:"message"`
			Errors  []problem `json:"errors"`
		}{message, []problem{{"FORBIDDEN", firstLine}}})
		return proxy.Response(http.StatusForbidden, "application/json; charset=utf-8", append(body, '\n'))
	default:
		return proxy.ErrorResponse(http.StatusForbidden, message)
	}
}

// discardBody lets the client finish sending a refused request. Many clients that
// are cut off report a broken connection, and never show the answer.
func discardBody(req *http.Request) {
	if req.Body != nil && req.ContentLength <= request.MaxBody && req.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, req.Body, request.MaxBody) // the refusal stands either way
	}
}
