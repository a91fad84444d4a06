package effect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/git"
	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
	"gh-safe/origin"
)

// configKey returns a key as git lists it: only a subsection keeps its case.
func configKey(key string) string {
	first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
	if first < 0 {
		return key
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// environmentConfig returns the settings that the command line gives git through
// variables.
func environmentConfig(c *shell.Command) git.Config {
	var config git.Config
	count, _ := c.Getenv("GIT_CONFIG_COUNT")
	n, _ := strconv.Atoi(count)
	const mostVariables = 16
	for i := range min(n, mostVariables) {
		key, _ := c.Getenv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		value, _ := c.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))
		config = append(config, git.Setting{Key: configKey(key), Value: value})
	}
	return config
}

func remoteURL(name, url string) git.Setting {
	return git.Setting{Key: "remote." + name + ".url", Value: git.Redact(url)}
}

func without(config git.Config, key string) git.Config {
	return slices.DeleteFunc(config, func(s git.Setting) bool { return s.Key == key })
}

// renameSection moves a section's settings, or drops them if to is empty.
func renameSection(config git.Config, from, to string) git.Config {
	var renamed git.Config
	for _, s := range config {
		if variable, ok := strings.CutPrefix(s.Key, from+"."); !ok {
			renamed = append(renamed, s)
		} else if to != "" {
			renamed = append(renamed, git.Setting{Key: to + "." + variable, Value: s.Value})
		}
	}
	return renamed
}

// config follows `git config`, in its old spelling and with subcommands.
func (g gitCall) config(args []string) {
	line := argv.Syntax("file,f= type,t= default= comment= value= blob= list,l edit,e").ParseAbbreviated(args)
	action := "set"
	if slices.Contains([]string{"set", "get", "list", "unset", "edit", "rename-section", "remove-section"}, line.Operand(0)) {
		action, line.Operands = line.Operands[0], line.Operands[1:]
	}
	for _, flag := range line.Flags {
		if strings.HasPrefix(flag.Name, "get") || strings.HasPrefix(flag.Name, "unset") || strings.HasSuffix(flag.Name, "-section") {
			action = strings.TrimSuffix(flag.Name, "-all")
		}
	}
	key, value := configKey(line.Operand(0)), line.Operand(1)
	sets := action == "set" && len(line.Operands) > 1
	if sets {
		g.add(SetConfig{key, value})
	}
	if file := line.Value("file"); file != "" && !strings.HasSuffix(file, "config") {
		return
	}

	everywhere := line.Has("global", "system")
	switch {
	case sets && key == hooksPath:
		if isNowhere(value) && (everywhere || g.isProject(g.here())) {
			g.add(SkipHooks{"core.hooksPath"})
		}
	case !slices.Contains([]string{"remote", "url", "branch", "alias", "push"}, strings.Split(key, ".")[0]):
		// No other section decides what a later command does.
	case sets:
		g.reconfigure(everywhere, func(config git.Config) git.Config {
			if !line.Has("add", "append") {
				config = without(config, key)
			}
			return append(config, git.Setting{Key: key, Value: git.Redact(value)})
		})
	case action == "unset":
		g.reconfigure(everywhere, func(config git.Config) git.Config { return without(config, key) })
	case strings.HasSuffix(action, "-section"):
		g.reconfigure(everywhere, func(config git.Config) git.Config { return renameSection(config, line.Operand(0), value) })
	}
}

func (g gitCall) remote(args []string) {
	line := argv.Syntax("track,t= master,m=").Parse(args)
	name, url := line.Operand(1), remoteURL(line.Operand(1), line.Operand(2))
	if line.Has("push") {
		url.Key = "remote." + name + ".pushurl"
	}
	switch action := line.Operand(0); {
	case (action == "add" || action == "set-url") && url.Value != "" && !line.Has("delete"):
		g.reconfigure(false, func(config git.Config) git.Config {
			if !line.Has("add") {
				config = without(config, url.Key)
			}
			return append(config, url)
		})
	case action == "rename" && url.Value != "":
		g.reconfigure(false, func(config git.Config) git.Config {
			section := "remote." + line.Operand(2)
			return renameSection(renameSection(config, section, ""), "remote."+name, section)
		})
	case action == "remove" || action == "rm":
		g.reconfigure(false, func(config git.Config) git.Config { return renameSection(config, "remote."+name, "") })
	}
}

// reconfigure changes settings, and notes if the project's origin then fetches
// from or pushes to a repository that it did not before.
func (g gitCall) reconfigure(everywhere bool, change func(git.Config) git.Config) {
	p := g.here()
	if everywhere {
		p = g.place(g.projectDir)
	}
	p.edit(change)
	before, after := p.settings.before(), p.checkout()
	if before == nil || after == nil {
		return
	}
	known := originRepos(before)
	for _, repo := range originRepos(after) {
		if !slices.ContainsFunc(known, repo.Is) && g.isProject(p) {
			g.add(MoveOrigin{repo})
		}
	}
}

func originRepos(c *origin.Checkout) []origin.Repo {
	repos := c.PushTargets("origin")
	if repo, ok := c.Origin(); ok {
		repos = append(repos, repo)
	}
	return repos
}

// pushURLs returns where a remote pushes to, as written.
func pushURLs(config git.Config, remote string) string {
	return cmp.Or(strings.Join(config.All("remote."+remote+".pushurl"), " "), strings.Join(config.All("remote."+remote+".url"), " "))
}
