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

// WithToken returns g with token as its only credential for site, such as
// https://github.com. No helper of the user's gets to store it, and a header
// that a checkout left in config does not take its place.
func (g Runner) WithToken(config Config, site, token string) Runner {
	helper := "credential." + site + ".helper"
	settings := []Setting{
		{helper, ""},
		{helper, `!f() { test "$1" != get || printf 'username=x-access-token\npassword=%s\n' "$GH_SAFE_GIT_TOKEN"; }; f`},
	}
	for url, header := range config.Subsections("http", "extraheader") {
		if strings.HasPrefix(url+"/", site+"/") && strings.HasPrefix(strings.ToLower(header), "authorization:") {
			settings = append(settings, Setting{"http." + url + ".extraheader", ""})
		}
	}
	return g.With(settings...).WithEnv("GH_SAFE_GIT_TOKEN=" + token)
}

// WithTimeouts returns g that gives up on a server after a minute's silence,
// where git and ssh would wait for ever. The user's own settings stand.
func (g Runner) WithTimeouts(config Config) Runner {
	if config.Get("http.lowspeedtime") == "" {
		g = g.With(Setting{"http.lowSpeedLimit", "1"}, Setting{"http.lowSpeedTime", "60"})
	}
	// GIT_SSH_COMMAND outranks this setting, but GIT_SSH does not.
	if config.Get("core.sshcommand") == "" && os.Getenv("GIT_SSH") == "" {
		g = g.With(Setting{"core.sshCommand", "ssh -o ConnectTimeout=60 -o ServerAliveInterval=15 -o ServerAliveCountMax=4"})
	}
	return g
}
