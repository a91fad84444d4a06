package powershell

import (
	"slices"
	"strings"
)

// parameters are a cmdlet's arguments.
type parameters struct {
	named      map[string]token
	positional []token
}

func bind(args []token) parameters {
	p := parameters{named: map[string]token{}}
	switches := []string{"-force", "-recurse", "-raw", "-append", "-nonewline", "-passthru", "-usebasicparsing"}
	for i := 0; i < len(args); i++ {
		switch t := args[i]; {
		case t.kind != bare || !strings.HasPrefix(t.typed, "-"):
			p.positional = append(p.positional, t)
		case slices.Contains(switches, t.typed) || i+1 == len(args):
			p.named[t.typed] = token{}
		default:
			i++
			p.named[t.typed] = args[i]
		}
	}
	return p
}

// take returns the parameter that has one of the names, or else the next
// positional one.
func (p *parameters) take(names ...string) (token, bool) {
	for _, name := range names {
		if t, ok := p.named[name]; ok {
			return t, true
		}
	}
	if len(p.positional) == 0 {
		return token{shell: unknown}, false
	}
	t := p.positional[0]
	p.positional = p.positional[1:]
	return t, true
}

func (p *parameters) path() string {
	t, _ := p.take("-path", "-literalpath", "-filepath", "-destination")
	if t.kind == group {
		return argument(t)
	}
	return strings.ReplaceAll(strings.ReplaceAll(argument(t), `'\''`, `'"'"'`), `\`, "/")
}

// cmdlet translates a command, as the program that does the same if there is one.
func cmdlet(name token, args []token) string {
	p := bind(args)
	switch name.typed {
	case "out-null":
		return ":"
	case "exit", "return":
		return name.typed + " " + arguments(args)
	case "throw":
		return "exit 1"
	case "write-error":
		return "false"
	case "write-output", "echo":
		return `printf '%s\n' ` + arguments(p.positional)
	case "set-location", "sl", "cd", "chdir":
		return "cd " + p.path()
	case "push-location":
		return "pushd " + p.path()
	case "pop-location":
		return "popd"
	case "get-content", "gc", "type", "cat":
		return "cat " + p.path()
	case "remove-item", "ri", "rm", "del":
		return "rm " + p.path()
	case "move-item", "rename-item", "mv", "move":
		source := p.path()
		delete(p.named, "-path")
		return "mv " + source + " " + p.path()
	case "tee-object", "tee":
		return "tee " + p.path()
	case "set-content", "add-content", "out-file":
		op := ">"
		if _, appends := p.named["-append"]; appends || name.typed == "add-content" {
			op = ">>"
		}
		path := p.path()
		if content, ok := p.take("-value", "-inputobject"); ok {
			return braces(`printf '%s\n' ` + argument(content) + " " + op + " " + path)
		}
		return braces("cat " + op + " " + path)
	case "set-item", "new-item":
		path, _ := p.take("-path")
		if variable := strings.Trim(path.typed, `'"`); strings.HasPrefix(variable, "env:") {
			content, _ := p.take("-value")
			return "export " + shellName(variable) + "=" + argument(content)
		}
		return "item " + arguments(slices.DeleteFunc(slices.Clone(args), func(t token) bool { return t.kind != group }))
	case "invoke-expression", "iex":
		script, _ := p.take("-command")
		return "pwsh -c " + argument(script)
	case "invoke-restmethod", "irm", "invoke-webrequest", "iwr":
		url, _ := p.take("-uri")
		request := "curl " + argument(url) + " -X GET"
		if method, ok := p.named["-method"]; ok {
			request += " -X " + argument(method)
		}
		if body, ok := p.named["-body"]; ok {
			request += " --data-raw " + argument(body)
		}
		return request
	}
	if name.kind == bare && isCommandName(name.typed) {
		name.shell = name.typed
	}
	// The quotes keep the name from being read as one of the shell's keywords.
	return "''" + argument(name) + " " + arguments(args)
}
