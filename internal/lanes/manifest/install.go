package manifest

import (
	"cmp"
	"strings"

	"gh-safe/internal/exit"
)

// Install names the release of gh safe that the workflows run.
type Install struct {
	Line       int
	Repository string // OWNER/REPO
	Version    string // the release's tag
	SHA256     string // of the [Install.Asset]
}

// Asset returns the name of the release's binary for GitHub's runners.
func (i Install) Asset() string { return "gh-safe_" + i.Version + "_linux-amd64" }

// Missing returns the keys that the operator has yet to fill in.
func (i Install) Missing() []string {
	var keys []string
	for _, field := range i.fields() {
		if *field.value == "" {
			keys = append(keys, field.key)
		}
	}
	return keys
}

// Check fails for a value that the manifest would not take.
func (i Install) Check() error {
	for _, field := range i.fields() {
		if *field.value != "" && !field.form.matches(*field.value) {
			return exit.Failed.Errorf("the %s must be %s, not %q", field.key, field.form.description, *field.value)
		}
	}
	return nil
}

type installField struct {
	key   string
	value *string
	form  form
}

func (i *Install) fields() []installField {
	return []installField{
		{"repository", &i.Repository, repositoryForm},
		{"version", &i.Version, tagForm},
		{"sha256", &i.SHA256, checksumForm},
	}
}

func readInstall(s *section) Install {
	install := Install{Line: cmp.Or(s.Line, 1)}
	for _, field := range install.fields() {
		*field.value = s.text(field.key, field.form)
	}
	install.SHA256 = strings.ToLower(install.SHA256)
	s.finish()
	return install
}
