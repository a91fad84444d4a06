package manifest

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gh-safe/internal/lanes/patch"
)

// A form is what a value must look like. The zero form takes any text.
type form struct {
	description string
	matches     func(string) bool
}

var (
	repositoryForm = form{"OWNER/REPO with a real owner", func(s string) bool {
		return fits(s, `[\w-]+/[\w.-]+`) && !strings.HasPrefix(s, "OWNER/")
	}}
	tagForm = form{"a release's tag, such as v1.0.0", func(s string) bool {
		return fits(s, `v?\d[\w.+-]*`)
	}}
	checksumForm = form{"64 hexadecimal digits", func(s string) bool {
		return fits(s, `[[:xdigit:]]{64}`)
	}}
	nameForm = form{"up to 40 lower-case letters, digits, hyphens and underscores, starting with a letter", func(s string) bool {
		return fits(s, `[a-z][a-z0-9_-]{0,39}`)
	}}
	mentionForm = form{`one word, such as "@claude" or /review`, func(s string) bool {
		return fits(s, `[@/]?\w[\w/-]*`)
	}}
	loginForm = form{"a login without @", func(s string) bool {
		return fits(s, `\w[\w-]*(\[bot\])?`)
	}}
	versionForm = form{"an exact version, such as 1.2.3", func(s string) bool {
		return fits(s, `\d+\.\d+\.\d+(-[\w.-]+)?`)
	}}
	secretForm = form{"the name of a repository secret, and none of the job's own variables", func(s string) bool {
		return fits(s, `[A-Za-z_]\w*`) && !fits(s, `(?i)(GITHUB|RUNNER)_.*|COMMAND|MODE|HEAD_SHA|PR|PATH|HOME`)
	}}
	hostForm = form{"a host without https:// or a path, such as proxy.golang.org, *.example.com or example.com:8443", func(s string) bool {
		return fits(s, `(\*\.[\w-]+\.)?`+hostPattern)
	}}
	exactHostForm = form{"one host without https:// or a path, such as api.example.com", func(s string) bool {
		return fits(s, hostPattern)
	}}
	fileForm = form{"a path from the repository's root, with forward slashes", func(s string) bool {
		return isLine(s) && fs.ValidPath(path.Clean(s)) && !strings.Contains(s, `\`)
	}}
	globForm = form{"a pattern from the repository's root, such as docs/**", func(s string) bool {
		_, err := patch.ParseGlobs([]string{s})
		return isLine(s) && err == nil
	}}
	scriptForm = form{"a shell script without control characters", func(s string) bool {
		return isLine(strings.NewReplacer("\n", "", "\t", "").Replace(s))
	}}
	lineForm = form{"one line of text", isLine}
	cronForm = form{`five cron fields, such as "17 6 * * 1"`, isCron}
)

const hostPattern = `[[:alnum:]][\w-]*(\.[\w-]+)*(:[1-9]\d{0,4})?`

// fits compiles on use: the guard's hook starts this binary too.
func fits(s, pattern string) bool {
	return regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString(s)
}

func isLine(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200d' }) // joins emoji
}

func within(s string, least, most int) bool {
	n, err := strconv.Atoi(s)
	return err == nil && least <= n && n <= most && s[0] != '+'
}

// isCron takes the POSIX syntax that GitHub does. It refuses the whole workflow
// for a bad schedule, and says so only on the Actions tab.
func isCron(s string) bool {
	limits := []struct {
		least, most int
		names       string
	}{
		{0, 59, ""},
		{0, 23, ""},
		{1, 31, ""},
		{1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"},
		{0, 6, "SUN MON TUE WED THU FRI SAT"},
	}
	fields := strings.Fields(s)
	if len(fields) != len(limits) || !isLine(s) {
		return false
	}
	for i, limit := range limits {
		valid := func(value string) bool {
			return within(value, limit.least, limit.most) || slices.Contains(strings.Fields(limit.names), strings.ToUpper(value))
		}
		for part := range strings.SplitSeq(fields[i], ",") {
			values, step, stepped := strings.Cut(part, "/")
			from, to, ranged := strings.Cut(values, "-")
			if stepped && !within(step, 1, limit.most) || values != "*" && (!valid(from) || ranged && !valid(to)) {
				return false
			}
		}
	}
	return true
}
