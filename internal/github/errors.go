package github

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
)

// An Outage is a request that got no usable answer: a 5xx, a timeout, a
// dropped connection. Whatever it asked for may have happened.
type Outage struct {
	cause  error
	unsent bool // there was no connection, so nothing happened
}

func (e *Outage) Error() string { return "no usable answer from GitHub: " + e.cause.Error() }
func (e *Outage) Unwrap() error { return e.cause }

// A Rejection is GitHub saying no.
type Rejection struct {
	Message  string
	NotFound bool
}

func (e *Rejection) Error() string { return "GitHub said: " + text.Line(e.Message) }

// IsNotFound reports whether GitHub lacks what was asked for, or hides it
// from this token.
func IsNotFound(err error) bool {
	rejection, ok := errors.AsType[*Rejection](err)
	return ok && rejection.NotFound
}

// connectionError explains a request that got no response. A certificate that
// cannot be checked stays that way, so it is no outage to be waited out.
func (c *Client) connectionError(err error, connected bool) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); !untrusted || connected {
		return &Outage{cause: err, unsent: !connected}
	}
	failure := exit.Failed.Errorf("cannot check the certificate of %s: %w", c.host, err)
	if strings.Contains(err.Error(), "OSStatus -26276") {
		return failure.Hint("a sandbox keeps this program from macOS's certificate service").
			Hint("in Claude Code, a person sets sandbox.enableWeakerNetworkIsolation to true, or adds gh to sandbox.excludedCommands")
	}
	return failure.Hint("behind a proxy that has its own certificate, a person adds that certificate to the system's, or names it in SSL_CERT_FILE")
}

// A restDetail is one of a REST response's "errors", which may be an object or a string.
type restDetail struct{ Message string }

func (d *restDetail) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &d.Message) == nil {
		return nil
	}
	return json.Unmarshal(data, (*struct{ Message string })(d))
}

// statusError explains a status other than 2xx.
func (c *Client) statusError(status int, r response) error {
	var body struct {
		Message string
		Errors  []restDetail
	}
	_ = json.Unmarshal(r.body, &body) // a proxy's HTML page has nothing to add
	message := fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))
	if body.Message != "" {
		message = fmt.Sprintf("HTTP %d: %s", status, body.Message)
	}
	for _, detail := range body.Errors {
		message += " " + detail.Message
	}

	switch {
	case status >= 500, status == http.StatusRequestTimeout, status == 499: // 499: a proxy hung up
		return &Outage{cause: errors.New(text.Line(message))}
	case status == http.StatusUnauthorized:
		return notLoggedIn(c.host, c.host+" does not accept the token: "+text.Line(message))
	case status == http.StatusForbidden && strings.HasPrefix(body.Message, exit.RefusalPrefix):
		return refusedByRun(body.Message)
	case status == http.StatusForbidden && strings.Contains(string(r.body), "GraphQL is not available"):
		return exit.Failed.Errorf("this environment blocks GitHub's GraphQL API, which gh safe needs: %s", text.Line(message)).
			Hint("Claude Code's cloud sessions do this, whatever the token; run the command in a local session or in Actions")
	case status == http.StatusTooManyRequests, saysRateLimit(message),
		status == http.StatusForbidden && (r.header.Get("Retry-After") != "" || isExhausted(r.header)):
		return c.rateLimit(r.header)
	}
	return &Rejection{Message: message, NotFound: status == http.StatusNotFound}
}

// A graphqlError is one entry of a response's "errors".
type graphqlError struct {
	Type       string            `json:"type,omitempty"`
	Message    string            `json:"message"`
	Path       []json.RawMessage `json:"path,omitempty"`
	Extensions struct {
		Code string `json:"code,omitempty"`
	} `json:"extensions,omitzero"`
}

// under reports whether the error is about the field or something in it.
func (e graphqlError) under(field string) bool {
	return slices.ContainsFunc(e.Path, func(step json.RawMessage) bool { return string(step) == `"`+field+`"` })
}

// place returns the path of the field that the error is about, as gh prints it.
func (e graphqlError) place() string {
	steps := make([]string, len(e.Path))
	for i, step := range e.Path {
		steps[i] = strings.Trim(string(step), `"`)
	}
	return strings.Join(steps, ".")
}

// explain sorts a GraphQL error. Only a known kind of "no" is a [Rejection]:
// GitHub reports its own timeouts as errors without a type.
func (c *Client) explain(e graphqlError, header http.Header) error {
	switch {
	case strings.HasPrefix(e.Type, "RATE_LIMIT"), saysRateLimit(e.Message):
		return c.rateLimit(header)
	case slices.Contains([]string{"INTERNAL", "SERVICE_UNAVAILABLE", "RESOURCE_LIMITS_EXCEEDED", "TIMEOUT"}, e.Type),
		e.Type == "" && e.Extensions.Code == "":
		return &Outage{cause: errors.New(text.Line(e.Message))}
	}
	return &Rejection{Message: e.Message, NotFound: e.Type == "NOT_FOUND"}
}

// MayHaveLanded reports whether a write that failed with err may have taken
// effect all the same.
func MayHaveLanded(err error) bool {
	outage, ok := errors.AsType[*Outage](err)
	return ok && !outage.unsent
}

// NewOutage marks err as leaving a write's fate unknown.
func NewOutage(err error) error { return &Outage{cause: err} }
