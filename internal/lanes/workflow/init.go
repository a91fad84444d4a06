package workflow

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	gh "github.com/cli/go-gh/v2"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/yamltree"
	"gh-safe/internal/text"
)

//go:embed manifest.yml.tmpl
var manifestTemplate string

// Init writes a manifest with three agents. It never replaces one.
func (p Project) Init(install manifest.Install) error {
	if _, err := os.Lstat(p.Path(manifest.Path)); !errors.Is(err, fs.ErrNotExist) {
		return exit.Failed.Errorf("%s is there already", manifest.Path).Hint("edit it, then run: gh safe workflow generate")
	}
	content, err := execute(manifestTemplate, install)
	if err != nil {
		return err
	}
	return p.write(manifest.Path, content)
}

// Pin fills in what install lacks, from the release that this program came from.
// Its result is of use with an error too, and then lacks the checksum.
func Pin(ctx context.Context, install manifest.Install) (_ manifest.Install, err error) {
	installed := installedFrom()
	install.Repository = cmp.Or(install.Repository, installed.Repository)
	install.Version = cmp.Or(install.Version, installed.Version)
	if install.SHA256 == "" && install.Repository != "" && install.Version != "" {
		install.SHA256, err = checksum(ctx, install)
	}
	return install, err
}

// installedFrom returns the release on github.com that gh installed this
// program from. For any other build, it returns the zero Install.
func installedFrom() manifest.Install {
	program, err := os.Executable()
	if err != nil {
		return manifest.Install{}
	}
	source, _ := yamltree.ReadFile(filepath.Join(filepath.Dir(program), "manifest.yml"))
	record, _ := yamltree.Parse(source)
	install := manifest.Install{Repository: record.Get("owner").Text + "/" + record.Get("name").Text, Version: record.Get("tag").Text}
	if record.Get("host").Text != "github.com" || install.Check() != nil {
		return manifest.Install{}
	}
	return install
}

// checksum returns the SHA-256 that a release publishes for the binary that
// the workflows run.
func checksum(ctx context.Context, install manifest.Install) (string, error) {
	list, stderr, err := gh.ExecContext(ctx, "release", "download", install.Version,
		"--repo", "github.com/"+install.Repository, "--pattern", "checksums.txt", "--output", "-")
	if err != nil {
		return "", fmt.Errorf("cannot download checksums.txt: %s", text.Excerpt(stderr.String()+" "+err.Error(), 200))
	}
	for line := range strings.Lines(list.String()) {
		// sha256sum marks a file that it read as binary with a star.
		if sum, name, _ := strings.Cut(line, " "); strings.TrimPrefix(strings.TrimSpace(name), "*") == install.Asset() {
			if err := (manifest.Install{SHA256: sum}).Check(); err != nil {
				return "", err
			}
			return sum, nil
		}
	}
	return "", fmt.Errorf("checksums.txt does not list %s", install.Asset())
}
