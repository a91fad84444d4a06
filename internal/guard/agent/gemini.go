package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"gh-safe/internal/guard"
)

// Gemini is Google's Gemini CLI.
const Gemini Name = "gemini"

const (
	geminiShell    = "run_shell_command"
	geminiHookName = "gh-safe-guard"
)

func gemini() Agent {
	return Agent{
		Name:      Gemini,
		Title:     "Gemini CLI",
		Event:     "BeforeTool",
		Comments:  true,
		PlainUTF8: true,
		Files:     geminiFiles,
		Entry: func(h Hook) Entry {
			return Entry{
				Matcher: "^(" + geminiShell + "|mcp_.*)$",
				Hooks:   []Entry{{Name: geminiHookName, Type: "command", Command: h.orExit(Gemini, exitQuiet), Timeout: Timeout * 1000}},
			}
		},
		Obstacles: geminiObstacles,

		read: func(m Machine, p payload) guard.Call {
			if p.Tool != geminiShell {
				return mcp(p.Tool, p.Input)
			}
			in := shellArguments(p.Input)
			return guard.Call{Command: in.Command, PowerShell: m.Windows(), Dir: in.GeminiDir}
		},
		sample: func(_ Machine, input json.RawMessage) payload {
			return payload{Event: "BeforeTool", Tool: geminiShell, Input: input}
		},
		deny: denyByDecision,
	}
}

func denyByDecision(reason string) reply { return reply{Decision: "deny", Reason: reason} }

type geminiSettings struct {
	Context struct {
		FileName json.RawMessage `json:"fileName"` // one name or a list
	} `json:"context"`
	HooksConfig struct {
		Enabled  *bool    `json:"enabled"`
		Disabled []string `json:"disabled"`
	} `json:"hooksConfig"`
	Security struct {
		FolderTrust struct {
			Enabled *bool `json:"enabled"`
		} `json:"folderTrust"`
	} `json:"security"`
}

func geminiFiles(m Machine) Files {
	dir := filepath.Join(m.configDir("GEMINI_CLI_HOME", ""), ".gemini")
	files := Files{Dir: dir, Settings: filepath.Join(dir, "settings.json")}

	configured := readCommented[geminiSettings](files.Settings).Context.FileName
	names := make([]string, 1)
	if json.Unmarshal(configured, &names) != nil {
		decode(configured, &names[0])
	}
	const usual = "GEMINI.md"
	if slices.Contains(names, usual) {
		names = slices.Insert(names, 0, usual)
	}
	for _, name := range append(names, usual) {
		if path := filepath.Join(dir, name); filepath.IsLocal(name) && !slices.Contains(files.Instructions, path) {
			files.Instructions = append(files.Instructions, path)
		}
	}
	return files
}

// geminiSettingsPaths lists the files that a session in the current directory reads, strongest first.
func geminiSettingsPaths(m Machine) []string {
	dir := filepath.Join(m.Etc, "gemini-cli")
	switch m.OS {
	case "darwin":
		dir = "/Library/Application Support/GeminiCli"
	case "windows":
		dir = `C:\ProgramData\gemini-cli`
	}
	system := cmp.Or(m.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(dir, "settings.json"))
	defaults := cmp.Or(m.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	return slices.Compact([]string{system, filepath.Join(m.Dir, ".gemini", "settings.json"), geminiFiles(m).Settings, defaults})
}

func geminiObstacles(m Machine, _ Registered) []Obstacle {
	obstacles := geminiDistrust(m)
	decided := false
	for _, path := range geminiSettingsPaths(m) {
		config := readCommented[geminiSettings](path).HooksConfig
		if config.Enabled != nil && !decided {
			decided = true
			if !*config.Enabled {
				obstacles = append(obstacles, disabledBy("hooksConfig.enabled", path))
			}
		}
		if slices.Contains(config.Disabled, geminiHookName) {
			obstacles = append(obstacles, Obstacle{
				Problem: "hooksConfig.disabled in " + path + " turns the hook off",
				Hint:    "take " + geminiHookName + " out of that list",
			})
		}
	}
	return obstacles
}

// geminiDistrust returns an obstacle unless Gemini CLI trusts the current
// directory. In any other folder it runs no hook, not even the user's own.
func geminiDistrust(m Machine) []Obstacle {
	const (
		trustVariable = "GEMINI_CLI_TRUST_WORKSPACE"
		hint          = "if you trust this folder, start gemini in it and type /permissions"
	)
	files := geminiFiles(m)
	asks := readCommented[geminiSettings](files.Settings).Security.FolderTrust.Enabled
	switch {
	case m.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return m.disabledByVariable("GEMINI_RESTRICTED_MODE")
	case m.Getenv(trustVariable) == "false":
		return []Obstacle{{Problem: trustVariable + "=false in the environment turns the hook off", Hint: "unset that variable"}}
	case m.Getenv(trustVariable) == "true", asks != nil && !*asks:
		return nil
	}

	// Of the rules that cover the directory, the one with the longest path decides.
	path := cmp.Or(m.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(files.Dir, "trustedFolders.json"))
	var longest, decision string
	for rule, level := range readCommented[map[string]string](path) {
		dir := rule
		if level == "TRUST_PARENT" {
			dir = filepath.Dir(rule)
		}
		if contains(dir, m.Dir) && len(rule) > len(longest) {
			longest, decision = rule, level
		}
	}
	switch decision {
	case "TRUST_FOLDER", "TRUST_PARENT":
		return nil
	case "DO_NOT_TRUST":
		return []Obstacle{{Problem: "Gemini CLI runs no hook in an untrusted folder, and " + path + " marks " + longest + " as one", Hint: hint}}
	}
	return []Obstacle{{Problem: "Gemini CLI runs no hook in an untrusted folder, and you have not trusted " + m.Dir + " yet", Hint: hint, Unsure: true}}
}
