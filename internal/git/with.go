package git

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// WithEnv returns g with more NAME=VALUE pairs, which override earlier ones.
func (g Runner) WithEnv(pairs ...string) Runner {
	g.Env = slices.Concat(g.Env, pairs)
	return g
}

// With returns g with settings that override those in any file. They travel in
// the environment, so they are neither stored nor on a command line.
func (g Runner) With(settings ...Setting) Runner {
	const countIs = "GIT_CONFIG_COUNT="
	count := 0
	for _, pair := range slices.Concat(os.Environ(), g.Env) {
		if value, ok := strings.CutPrefix(pair, countIs); ok {
			count, _ = strconv.Atoi(value) // git takes an empty one for zero
		}
	}
	var pairs []string
	for _, s := range settings {
		pairs = append(pairs, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.Value))
		count++
	}
	return g.WithEnv(append(pairs, countIs+strconv.Itoa(count))...)
}
