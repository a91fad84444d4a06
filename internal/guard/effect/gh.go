package effect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/git"
	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
)

func (a *Analysis) gh(c *shell.Command, args []string) {
	for range deepestAlias {
		if a.ghBuiltin(c, args) {
			return
		}
		expansion, rest, ok := a.ghAlias(args)
		if !ok {
			return
		}
		if script, isShell := strings.CutPrefix(expansion, "!"); isShell {
			c.Shell(c.Dir, script, rest)
			return
		}
		args = expandAlias(expansion, rest)
	}
}

// subcommand takes the next word of a command's name from among the flags, as
// cobra does: it supposes that a flag before the name has a value.
func subcommand(args []string) (word string, rest []string) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case !strings.HasPrefix(arg, "-"):
			return arg, slices.Concat(args[:i], args[i+1:])
		case arg != "--help" && !strings.Contains(arg, "=") && (len(arg) == 2 || strings.HasPrefix(arg, "--")):
			i++
		}
	}
	return "", args
}

// ghBuiltin follows one of the commands that matter, and reports whether args
// name one.
func (a *Analysis) ghBuiltin(c *shell.Command, args []string) bool {
	var name string
	for range 3 {
		var word string
		if word, args = subcommand(args); word == "" {
			break
		}
		name = canonical(strings.TrimSpace(name + " " + word))
		if i := slices.IndexFunc(ghWrites, func(w ghWrite) bool { return w.name == name }); i >= 0 {
			a.ghWrite(c, ghWrites[i], args)
			return true
		}
		switch name {
		case "api":
			a.api(c, args)
		case "safe", "extension exec safe":
			a.safe(c, args)
		case "extension remove":
			if line := argv.Syntax("").Parse(args); strings.TrimPrefix(path.Base(line.Operand(0)), "gh-") == "safe" && !line.Has("help") {
				a.add(Uninstall{"gh extension remove"})
			}
		case "auth token", "auth status", "config get":
			if name == "auth token" || slices.ContainsFunc(args, showsToken) {
				c.Print(func() string { return shell.Tag(TokenTag) + "\n" })
			}
		case "alias set":
			a.setAlias(c, argv.Syntax("shell,s").Parse(args))
		case "repo set-default":
			a.setDefault(c, argv.Syntax("unset,u view,v").Parse(args))
		case "repo clone":
			line := argv.Syntax("upstream-remote-name,u=").Parse(beforeDashes(args))
			a.planRepository(cloneDir(c.Dir, line), remoteURL("origin", webURL(c, line.Operand(0))))
		case "pr checkout", "co":
			a.place(c.Dir).switchTo(shell.Unknown)
		default:
			continue
		}
		return true
	}
	return false
}

func (a *Analysis) ghWrite(c *shell.Command, w ghWrite, args []string) {
	line := (w.flags + " repo,R= help,h").Parse(args)
	if line.On("help") || slices.ContainsFunc(strings.Fields(w.unless), line.On) || w.name == "repo sync" && len(line.Operands) == 0 {
		return
	}
	write := Write{Command: "gh " + w.name, Targets: a.ghTargets(c, w.scope, line), Texts: ghTexts(c, w.name, line), Run: c}
	write.OpensPullRequest = w.name == "pr create" || w.name == "pr revert"
	for _, id := range line.Values("id", "field-id", "project-id") {
		write.addID(id)
	}
	switch w.name {
	case "pr revert": // it opens another pull request
		numbered(write.Targets, 0)
	case "issue transfer":
		write.Targets = append(write.Targets, named(line.Operand(1), ghHost(c))...)
	case "issue develop":
		write.Targets = append(numbered(write.Targets, 0), named(line.Value("branch-repo"), ghHost(c))...)
	case "project link", "project unlink":
		write.Targets = append(write.Targets, named(line.Value("repo"), ghHost(c))...)
	case "discussion comment":
		write.addID(line.Operand(0))
	case "pr create", "issue create":
		c.Print(func() string { return "https://" + shell.Unknown + "\n" })
	case "pr merge":
		if line.On("admin") {
			a.add(AdminMerge{"gh pr merge --admin"})
		}
	case "repo delete":
		a.administer(endpoint.DeleteRepository)
	case "repo edit":
		if strings.EqualFold(line.Value("visibility"), "public") {
			a.administer(endpoint.PublishRepository)
		}
	case "repo sync":
		if line.On("force") && !line.Has("branch") {
			a.add(RewriteDefault{})
		} else if line.On("force") {
			a.rewrite(a.place(c.Dir), "origin", line.Value("branch"), false)
		}
	case "repo fork":
		a.fork(c, w.flags.Parse(beforeDashes(args)))
	case "repo create":
		if line.On("clone") {
			a.plan(cloneDir(c.Dir, line))
		}
	}
	a.add(write)
}

func showsToken(arg string) bool { return arg == "--show-token" || arg == "-t" || arg == "oauth_token" }

func (a *Analysis) setDefault(c *shell.Command, line argv.Line) {
	if line.On("view") || line.Has("help", "h") {
		return
	}
	a.place(c.Dir).edit(func(config git.Config) git.Config {
		config = slices.DeleteFunc(config, func(s git.Setting) bool { return strings.HasSuffix(s.Key, ".gh-resolved") })
		switch choice := line.Operand(0); {
		case line.On("unset"):
			return config
		case config.Get("remote."+choice+".url") != "":
			return append(config, git.Setting{Key: "remote." + choice + ".gh-resolved", Value: "base"})
		default:
			return append(config, git.Setting{Key: "remote.origin.gh-resolved", Value: cmp.Or(choice, shell.Unknown)})
		}
	})
}

// fork follows what `gh repo fork` does on this machine.
func (a *Analysis) fork(c *shell.Command, line argv.Line) {
	switch {
	case len(line.Operands) > 0 && line.On("clone"):
		if name := line.Value("fork-name"); name != "" {
			line.Operands = []string{line.Operands[0], name}
		}
		a.planRepository(cloneDir(c.Dir, line), remoteURL("origin", shell.Unknown), remoteURL("upstream", webURL(c, line.Operands[0])))
	case len(line.Operands) == 0 && line.On("remote") && cmp.Or(line.Value("remote-name"), "origin") == "origin":
		if a.isProject(a.place(c.Dir)) {
			a.add(MoveOrigin{})
		}
	}
}

func webURL(c *shell.Command, name string) string {
	for _, t := range named(name, ghHost(c)) {
		if t.Name != "" {
			return "https://" + t.Host + "/" + t.FullName()
		}
	}
	return shell.Unknown
}

func beforeDashes(args []string) []string {
	if i := slices.Index(args, "--"); i >= 0 {
		return args[:i]
	}
	return args
}
