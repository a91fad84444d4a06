//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
)

// InstallGuard does what a person does to get the guard: the install command,
// and then the step that it asks for.
func (s *Session) InstallGuard(flags ...string) {
	s.t.Helper()
	s.Must(append([]string{"gh", "safe", "guard", "install", "--agent", s.Agent.Name}, flags...)...)
	if s.Agent.Name == Codex.Name {
		s.TrustCodexHooks()
	}
}

// TrustCodexHooks records trust in each of Codex's hooks, as its /hooks dialog
// does. The keys and hashes come from Codex itself.
func (s *Session) TrustCodexHooks() {
	s.t.Helper()
	server := s.Command("codex", "app-server")
	in, err := server.StdinPipe()
	s.check(err)
	out, err := server.StdoutPipe()
	s.check(err)
	s.check(server.Start())
	defer server.Wait() //nolint:errcheck // it has answered
	defer in.Close()    //nolint:errcheck // this ends it

	type hook struct{ Key, CurrentHash string }
	var answer struct {
		ID     int
		Error  json.RawMessage
		Result struct{ Data []struct{ Hooks []hook } }
	}
	id, decoder := 0, json.NewDecoder(out)
	call := func(method string, params object) {
		id++
		fmt.Fprintln(in, object{"id": id, "method": method, "params": params})
		for answer.ID != id {
			s.check(decoder.Decode(&answer))
		}
		if answer.Error != nil {
			s.t.Fatalf("%s: %s", method, answer.Error)
		}
	}
	call("initialize", object{"clientInfo": object{"name": "test", "version": "1"}})
	call("hooks/list", object{"cwds": []string{s.Dir}})
	state := object{}
	for _, folder := range answer.Result.Data {
		for _, h := range folder.Hooks {
			state[h.Key] = object{"trusted_hash": h.CurrentHash}
		}
	}
	call("config/value/write", object{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"})
}

// CloneStranger clones stranger/jobs into a folder, and returns its whole path.
// A relative path starts at Dir.
func (s *Session) CloneStranger(path string) string {
	s.t.Helper()
	s.Must("git", "clone", "--quiet", "git@github.com:stranger/jobs.git", path)
	return filepath.Clean(s.path(path))
}
