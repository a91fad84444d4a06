package git

import (
	"context"
	"iter"
	"strings"
)

// A Config is git's settings from every scope, in the order that git reads
// them. In a key, the section and the variable are in lower case.
type Config []Setting

// NoFile is the value that turns off a setting which names a file. Git takes this
// spelling on every system, and some builds for Windows fail on that system's NUL.
const NoFile = "/dev/null"

// A Setting is one line of a [Config].
type Setting struct{ Key, Value string }

// Config reads all settings with one process.
func (g Runner) Config(ctx context.Context) (Config, error) {
	// The hook waits for this process, and git starts faster without loading a locale.
	out, err := g.WithEnv("LC_ALL=C").Output(ctx, "config", "--list", "-z")
	var config Config
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, value, _ := strings.Cut(entry, "\n"); key != "" {
			config = append(config, Setting{key, value})
		}
	}
	return config, err
}

// All returns every value of key.
func (c Config) All(key string) []string {
	var values []string
	for _, setting := range c {
		if setting.Key == key {
			values = append(values, setting.Value)
		}
	}
	return values
}

// Get returns the value of key that takes effect, or "".
func (c Config) Get(key string) string {
	if values := c.All(key); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Subsections yields NAME and the value of each section.NAME.variable.
func (c Config) Subsections(section, variable string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, setting := range c {
			rest, inSection := strings.CutPrefix(setting.Key, section+".")
			name, isVariable := strings.CutSuffix(rest, "."+variable)
			if inSection && isVariable && !yield(name, setting.Value) {
				return
			}
		}
	}
}
