package install

import (
	"path/filepath"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
	"gh-safe/internal/text"
)

const pluginName = "gh-safe-guard"

// Plugin plans to write the hook into dir as a Claude Code plugin. Claude Code
// updates a plugin when its version changes, so it takes that of gh safe.
func Plugin(dir, version string, skip ...guard.Rule) (*Plan, error) {
	p, claude := new(Plan), agent.Named(agent.Claude)[0]
	_, err := p.edit(claude.Title, Manifest, filepath.Join(dir, ".claude-plugin", "plugin.json"), func(f *file) (Outcome, error) {
		return writeManifest(f, semver(version))
	})
	if err != nil {
		return nil, err
	}
	outcome, err := p.edit(claude.Title, Hook, filepath.Join(dir, "hooks", "hooks.json"), func(f *file) (Outcome, error) {
		return register(f, claude, agent.Hook{}, agent.PluginEntry(skip))
	})
	if outcome == Added {
		p.NextSteps = []string{"try it with: claude --plugin-dir " + text.Quote(dir), "everyone who uses the plugin needs gh safe installed"}
	}
	return p, err
}

func writeManifest(f *file, version string) (Outcome, error) {
	d, err := parseSettings(f)
	if err != nil {
		return "", err
	}
	name, isNew := location{"name"}, isEmpty(&d.root)
	if isNew {
		d.setString(name, pluginName)
		d.setString(location{"description"}, "Denies dangerous GitHub writes before they run. Needs the gh safe extension.")
	}
	if stringOf(d.find(name)) != pluginName {
		return "", exit.Failed.Errorf("%s belongs to another plugin", f.path).Hint("give --plugin a directory of its own")
	}
	d.setString(location{"version"}, version)
	outcome := f.update(d.text)
	if isNew {
		outcome = Added
	}
	return outcome, nil
}

// semver spells a version as plugins do: 1.2.0, or 0.0.0-dev for no release.
func semver(version string) string {
	if release := strings.TrimPrefix(version, "v"); strings.Count(release, ".") >= 2 {
		return release
	}
	return "0.0.0-" + version
}
