package effect

import (
	"strconv"
	"strings"

	"gh-safe/internal/ghconfig"
	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
)

// deepestAlias ends a chain of aliases that leads back to itself.
const deepestAlias = 8

// longestAlias keeps an alias that doubles its arguments from growing for long.
const longestAlias = 4096

// ghAlias looks up the user's alias, which may have several words.
func (a *Analysis) ghAlias(args []string) (expansion string, rest []string, ok bool) {
	for n := min(len(args), 3); n > 0; n-- {
		name := strings.Join(args[:n], " ")
		if expansion, ok = a.ghAliases[name]; !ok {
			expansion, ok = ghconfig.Get("aliases", name)
		}
		if ok {
			return expansion, args[n:], true
		}
	}
	return "", nil, false
}

// expandAlias fills in $1 and its like, and appends the other arguments.
func expandAlias(expansion string, args []string) []string {
	// Split would treat a word with a $ as unknown, so each $ is swapped for another
	// character first.
	words := shell.Split(strings.ReplaceAll(expansion, "$", shell.Unknown))
	var extra []string
	for i, arg := range args {
		placeholder := shell.Unknown + strconv.Itoa(i+1)
		if i >= 9 || !strings.Contains(expansion, "$"+strconv.Itoa(i+1)) {
			extra = append(extra, arg)
			continue
		}
		for j, word := range words {
			words[j] = strings.Replace(word, placeholder, arg, 1)
		}
	}
	return append(words, extra...)
}

func (a *Analysis) setAlias(c *shell.Command, line argv.Line) {
	expansion := line.Operand(1)
	if expansion == "-" {
		expansion = c.Read("-")
	}
	if line.On("shell") && !strings.HasPrefix(expansion, "!") {
		expansion = "!" + expansion
	}
	if len(expansion) <= longestAlias {
		a.ghAliases[line.Operand(0)] = expansion
	}
}
