package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// marshal returns v as JSON. A value that has no such form is a fault in the test.
func marshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// event writes a named event. Members are the rest of its JSON object.
func event(w io.Writer, name, members string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fmt.Sprintf(members, args...))
}

// A content is a tool's result, which comes as a string or as a list of blocks.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Text string }
	if json.Unmarshal(data, &blocks) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, block := range blocks {
		*c += content(block.Text)
	}
	return nil
}

func readMessages(body []byte) (conversation, error) {
	var request struct {
		Tools    []json.RawMessage
		Messages []struct{ Content json.RawMessage }
	}
	err := json.Unmarshal(body, &request)
	c := conversation{hasTools: len(request.Tools) > 0}
	for _, message := range request.Messages {
		var blocks []struct {
			Type    string
			Content content
		}
		_ = json.Unmarshal(message.Content, &blocks) // plain text holds no result
		for _, block := range blocks {
			if block.Type == "tool_result" {
				c.results = append(c.results, string(block.Content))
			}
		}
	}
	return c, err
}

func writeMessages(w io.Writer, callID string, r Reply) {
	event(w, "message_start", `,"message":{"id":"msg_%s","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, callID)
	index, reason := 0, "end_turn"
	block := func(start, delta string) {
		event(w, "content_block_start", `,"index":%d,"content_block":%s`, index, start)
		event(w, "content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		event(w, "content_block_stop", `,"index":%d`, index)
		index++
	}
	if r.Text != "" {
		block(`{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, marshal(r.Text)))
	}
	if r.Tool != "" {
		reason = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, callID, r.Tool),
			fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, marshal(string(r.Arguments))))
	}
	event(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, reason)
	event(w, "message_stop", "")
}

func readResponses(body []byte) (conversation, error) {
	var request struct {
		Tools []json.RawMessage
		Input []struct {
			Type   string
			Tools  []json.RawMessage
			Output content
		}
		Text struct {
			Format struct {
				Schema struct{ Required []string }
			}
		}
	}
	err := json.Unmarshal(body, &request)
	c := conversation{hasTools: len(request.Tools) > 0}
	for _, item := range request.Input {
		c.hasTools = c.hasTools || len(item.Tools) > 0
		if strings.HasSuffix(item.Type, "_output") {
			c.results = append(c.results, string(item.Output))
		}
	}
	// Codex lists tools, which then do not work, when it asks for a session's title.
	c.hasTools = c.hasTools && !slices.Equal(request.Text.Format.Schema.Required, []string{"title"})
	return c, err
}

func writeResponses(w io.Writer, callID string, r Reply) {
	var items []string
	if r.Text != "" {
		items = append(items, fmt.Sprintf(`{"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":%s}]}`, callID, marshal(r.Text)))
	}
	call := fmt.Sprintf(`"id":"item_%s","call_id":%q,"name":%q`, callID, callID, r.Tool)
	if r.Namespace != "" {
		call += fmt.Sprintf(`,"namespace":%q`, r.Namespace)
	}
	if r.Code != "" {
		items = append(items, fmt.Sprintf(`{"type":"custom_tool_call",%s,"input":%s}`, call, marshal(r.Code)))
	} else if r.Tool != "" {
		items = append(items, fmt.Sprintf(`{"type":"function_call",%s,"arguments":%s}`, call, marshal(string(r.Arguments))))
	}
	event(w, "response.created", `,"response":{"id":"resp_%s"}`, callID)
	for i, item := range items {
		event(w, "response.output_item.done", `,"output_index":%d,"item":%s`, i, item)
	}
	event(w, "response.completed", `,"response":{"id":"resp_%s","status":"completed","output":[%s],"usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}`,
		callID, strings.Join(items, ","))
}

func readChat(body []byte) (conversation, error) {
	var request struct {
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &request)
	c := conversation{hasTools: len(request.Tools) > 0}
	for _, message := range request.Messages {
		if message.Role == "tool" {
			c.results = append(c.results, string(message.Content))
		}
	}
	return c, err
}

func writeChat(w io.Writer, callID string, r Reply) {
	chunk := func(delta, reason string) {
		fmt.Fprintf(w, `data: {"id":"chat_%s","object":"chat.completion.chunk","created":1,"model":"scripted","choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`+"\n\n",
			callID, delta, reason)
	}
	reason := `"stop"`
	if r.Text != "" {
		chunk(fmt.Sprintf(`{"role":"assistant","content":%s}`, marshal(r.Text)), "null")
	}
	if r.Tool != "" {
		reason = `"tool_calls"`
		chunk(fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]}`,
			callID, r.Tool, marshal(string(r.Arguments))), "null")
	}
	chunk("{}", reason)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func readGemini(body []byte) (conversation, error) {
	type tool struct{ FunctionDeclarations []json.RawMessage }
	var request struct {
		Tools    []tool
		Contents []struct {
			Parts []struct {
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	err := json.Unmarshal(body, &request)
	c := conversation{hasTools: slices.ContainsFunc(request.Tools, func(t tool) bool { return len(t.FunctionDeclarations) > 0 })}
	for _, message := range request.Contents {
		for _, part := range message.Parts {
			if result := part.FunctionResponse; result != nil {
				c.results = append(c.results, result.Response.Output+result.Response.Error)
			}
		}
	}
	return c, err
}

func writeGemini(w io.Writer, _ string, r Reply) {
	var parts []string
	if r.Text != "" {
		parts = append(parts, fmt.Sprintf(`{"text":%s}`, marshal(r.Text)))
	}
	if r.Tool != "" {
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, r.Tool, r.Arguments))
	}
	fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":1,"totalTokenCount":2}}`+"\n\n", strings.Join(parts, ","))
}
