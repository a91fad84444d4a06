package sandbox

import (
	"slices"
	"strings"

	"gh-safe/internal/secret"
)

// homePath lists the folders of the home into which package managers put programs.
const homePath = home + "/.local/bin:" + home + "/go/bin:" + home + "/.cargo/bin"

// environment returns the job's variables that a command may see. Toolchains on
// a runner depend on many of them, so only those that could do harm are dropped.
func environment(job []string, network Network) []string {
	secrets := secret.From(job)
	for _, key := range network.Keys {
		secrets = secrets.With(secret.Secret{Name: key.Name, Value: key.Value})
	}
	kept := slices.DeleteFunc(slices.Clone(job), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		isProxy := strings.HasSuffix(strings.ToUpper(name), "_PROXY")
		return isRunners(name) || isProxy && !network.Open || secrets.Check(name, value) != nil
	})
	// What setup installs comes last, so that it cannot take the engine's place.
	if i := slices.IndexFunc(kept, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") }); i >= 0 {
		kept[i] += ":" + homePath
	}
	// Of two values for one name, the later counts. npm's own prefix is read-only.
	kept = append(kept, "HOME="+home, "TMPDIR=/tmp", "NPM_CONFIG_PREFIX="+home+"/.local")
	for _, key := range network.Keys {
		kept = append(kept, key.Name+"="+key.placeholder())
	}
	return kept
}

// isRunners reports whether a variable leads to the runner's services, or to
// files that the sandbox does not have or cannot change.
func isRunners(name string) bool {
	return strings.HasPrefix(name, "ACTIONS_") || strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "PIPX_") ||
		slices.Contains([]string{"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"}, name)
}
