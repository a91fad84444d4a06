// Package ghconfig reads gh's own settings.
package ghconfig

import "github.com/cli/go-gh/v2/pkg/config"

// Get returns the setting that the keys lead to, and whether it is set. A file
// that cannot be read sets nothing, because gh itself will report it.
func Get(keys ...string) (string, bool) {
	settings, err := config.Read(nil)
	if err != nil {
		return "", false
	}
	value, err := settings.Get(keys)
	return value, err == nil
}
