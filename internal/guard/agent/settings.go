package agent

import (
	"github.com/tailscale/hujson"

	"gh-safe/internal/text"
)

// MaxSettings is the size of the largest settings file that is read.
const MaxSettings = 8 << 20

// readFile returns the text of a settings file. A file that cannot be read is
// empty, because the agent gets no setting from it either.
func readFile(path string) []byte {
	content, _ := text.ReadRegular(path, MaxSettings)
	return []byte(content)
}

// readCommented returns the settings in a JSON file that may have comments.
func readCommented[T any](path string) (settings T) {
	if data, err := hujson.Standardize(append(readFile(path), '\n')); err == nil {
		decode(data, &settings)
	}
	return settings
}

func disabledBy(setting, path string) Obstacle {
	return Obstacle{Problem: setting + " in " + path + " turns the hook off", Hint: "remove that setting"}
}

// disabledByVariable returns an obstacle if the variable is on.
func (m Machine) disabledByVariable(variable string) []Obstacle {
	if !m.isOn(variable) {
		return nil
	}
	return []Obstacle{{Problem: variable + " in the environment turns the hook off", Hint: "unset that variable"}}
}

func managedHooksOnly(setting, path string) Obstacle {
	obstacle := disabledBy(setting, path)
	obstacle.Hint = "ask your administrator to register the guard in the managed settings"
	return obstacle
}
