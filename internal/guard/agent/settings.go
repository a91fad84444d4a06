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

// disabledByVariable returns an obstacle for each of the variables that is on.
func (m Machine) disabledByVariable(variables ...string) (obstacles []Obstacle) {
	for _, variable := range variables {
		if m.isOn(variable) {
			obstacles = append(obstacles, Obstacle{Problem: variable + " in the environment turns the hook off", Hint: "unset that variable"})
		}
	}
	return obstacles
}

func managedHooksOnly(setting, path string) Obstacle {
	obstacle := disabledBy(setting, path)
	obstacle.Hint = "ask your administrator to register the guard in the managed settings"
	return obstacle
}
