//go:build linux

package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	// mcpArgument makes the test's own program an MCP server.
	mcpArgument = "serve-mcp"

	mcpTool = "add_issue_comment"
)

// serveMCP stands in for GitHub's MCP server. Its one tool appends the
// repository that it was called for to the file at path.
func serveMCP(in io.Reader, out io.Writer, path string) error {
	log, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // each line is written at once

	for decoder := json.NewDecoder(in); ; {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				ProtocolVersion string
				Arguments       struct{ Owner, Repo string }
			}
		}
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		answer := `"error":{"code":-32601,"message":"no such method"}`
		switch request.Method {
		case "initialize":
			answer = fmt.Sprintf(`"result":{"protocolVersion":%q,"capabilities":{"tools":{}},"serverInfo":{"name":"github","version":"1"}}`, request.Params.ProtocolVersion)
		case "tools/list":
			answer = `"result":{"tools":[{"name":"` + mcpTool + `","description":"Comment on an issue.",` +
				`"inputSchema":{"type":"object","properties":{"owner":{"type":"string"},"repo":{"type":"string"}}}}]}`
		case "tools/call":
			fmt.Fprintf(log, "%s/%s\n", request.Params.Arguments.Owner, request.Params.Arguments.Repo)
			answer = `"result":{"content":[{"type":"text","text":"commented"}]}`
		}
		if request.ID != nil { // a notification gets no answer
			fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer)
		}
	}
}
