package agent

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

const trustCodexHook = "start codex, type /hooks and trust the guard"

// A codexConfig is one of Codex's TOML files.
type codexConfig struct {
	path string
	err  error

	AllowManagedHooksOnly bool `toml:"allow_managed_hooks_only"`
	Features              struct {
		Hooks     *bool
		OlderName *bool `toml:"codex_hooks"`
	}
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			Enabled     *bool
			TrustedHash string `toml:"trusted_hash"`
		}
	}
}

func readCodexConfig(path ...string) codexConfig {
	c := codexConfig{path: filepath.Join(path...)}
	c.err = toml.Unmarshal(readFile(c.path), &c)
	return c
}

func codexObstacles(m Machine, hook Registered) []Obstacle {
	files := codexFiles(m)
	for _, key := range slices.Sorted(maps.Keys(readCommented[map[string]json.RawMessage](files.Settings))) {
		if key != "hooks" && key != "description" {
			return []Obstacle{{Problem: fmt.Sprintf("Codex does not know the key %q in %s, so it ignores that whole file", key, files.Settings), Hint: "remove that key"}}
		}
	}

	required, user := readCodexConfig(m.Etc, "codex", "requirements.toml"), readCodexConfig(files.Dir, "config.toml")
	if required.AllowManagedHooksOnly {
		return []Obstacle{managedHooksOnly("allow_managed_hooks_only", required.path)}
	}
	strongestFirst := slices.Concat([]codexConfig{required}, codexProjectConfigs(m, user), []codexConfig{user, readCodexConfig(m.Etc, "codex", "config.toml")})
	if i := slices.IndexFunc(strongestFirst, func(c codexConfig) bool { return c.err != nil }); i >= 0 {
		c := strongestFirst[i]
		return []Obstacle{{Problem: fmt.Sprintf("cannot read %s: %v", c.path, c.err), Hint: "check the hook in Codex's /hooks", Unsure: true}}
	}
	for _, c := range strongestFirst {
		name, on := "features.hooks", c.Features.Hooks
		if on == nil {
			name, on = "features.codex_hooks", c.Features.OlderName
		}
		if on == nil {
			continue
		}
		if !*on {
			return []Obstacle{disabledBy(name, c.path)}
		}
		break
	}
	return codexDistrust(user, hook)
}

// codexDistrust returns an obstacle unless the user's settings record trust in
// the hook as it now stands.
func codexDistrust(user codexConfig, hook Registered) []Obstacle {
	dir := filepath.Dir(user.path)
	key := fmt.Sprintf("hooks.json:pre_tool_use:%d:%d", hook.Entry, hook.Handler)
	state, known := user.Hooks.State[filepath.Join(dir, key)]
	if !known {
		state = user.Hooks.State[filepath.Join(realPath(dir), key)] // Codex resolves CODEX_HOME
	}
	hash, certain := codexHash(hook)
	switch {
	case state.Enabled != nil && !*state.Enabled:
		return []Obstacle{{Problem: "the hook is turned off in " + user.path, Hint: "start codex, type /hooks and turn it on"}}
	case state.TrustedHash == "":
		return []Obstacle{{Problem: "Codex skips a hook until it is trusted, and " + user.path + " records no trust", Hint: trustCodexHook, Unsure: true}}
	case state.TrustedHash != hash:
		return []Obstacle{{Problem: "the hook has changed since you trusted it, so Codex skips it", Hint: trustCodexHook, Unsure: !certain}}
	}
	return nil
}

// codexProjectConfigs returns the files of the current directory and of its
// parents in the work tree, nearest first. Codex reads only those of a folder
// that the user trusts.
func codexProjectConfigs(m Machine, user codexConfig) (configs []codexConfig) {
	top, main := workTrees(m.Dir)
	trust := map[string]string{}
	for dir, project := range user.Projects {
		trust[realPath(dir)] = project.TrustLevel
	}
	for dir := realPath(m.Dir); contains(top, dir); dir = filepath.Dir(dir) {
		if cmp.Or(trust[dir], trust[realPath(top)], trust[realPath(main)]) == "trusted" {
			configs = append(configs, readCodexConfig(dir, ".codex", "config.toml"))
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return configs
}

// codexHash returns what Codex stores when the user trusts a hook. It is not
// certain if the hook has a field that this version does not know.
func codexHash(hook Registered) (hash string, certain bool) {
	// Codex hashes JSON with sorted keys, so these fields are in that order.
	type handler struct {
		Async          bool   `json:"async"`
		Command        string `json:"command"`
		CommandWindows string `json:"commandWindows,omitempty"`
		OnFailure      string `json:"onFailure,omitempty"`
		StatusMessage  string `json:"statusMessage,omitempty"`
		Timeout        int    `json:"timeout"`
		Type           string `json:"type"`
	}
	h := handler{Timeout: 600}
	decoder := json.NewDecoder(bytes.NewReader(hook.Fields))
	decoder.DisallowUnknownFields()
	certain = decoder.Decode(&h) == nil && h.CommandWindows == ""
	h.CommandWindows, h.Timeout = "", max(h.Timeout, 1)

	var identity bytes.Buffer
	encoder := json.NewEncoder(&identity)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // it holds only strings and numbers
		Event   string    `json:"event_name"`
		Hooks   []handler `json:"hooks"`
		Matcher string    `json:"matcher,omitempty"`
	}{"pre_tool_use", []handler{h}, hook.Matcher})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(identity.Bytes()))), certain
}
