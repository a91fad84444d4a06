package world

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gh-safe/internal/testing/fakehub"
)

const gitConfig = `[user]
	name = Maintainer
	email = maintainer@example.com
[init]
	defaultBranch = main
[maintenance]
	auto = false
[url "git@github.com:"]
	insteadOf = https://github.com/
`

// sshCommand stands in for ssh, so that a remote's URL needs no rewriting. Git
// calls it with a host and a line such as git-upload-pack 'acme/widgets.git'.
func sshCommand(remotes string) string {
	quoted := "'" + strings.ReplaceAll(filepath.ToSlash(remotes), "'", `'\''`) + "'"
	return `serve() { eval "set -- $2"; exec git "${1#git-}" ` + quoted + `/"${2#/}"; }; serve`
}

// Git runs git in the checkout and returns what it printed.
func (w *World) Git(args ...string) (string, error) {
	return w.git("", append([]string{"-C", w.Checkout}, args...)...)
}

func (w *World) git(stdin string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = w.Env(), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

// GitIn runs git in a repository on the hub.
func (w *World) GitIn(repo *fakehub.Repo, args ...string) (string, error) {
	return w.git("", append([]string{"--git-dir", repo.GitDir}, args...)...)
}

func (w *World) gitDir(name string) string { return filepath.Join(w.remotes, name+".git") }

// AddRepo adds OWNER/NAME, with main and, one commit ahead of it, feature.
func (w *World) AddRepo(name string) (*fakehub.Repo, error) {
	dir := w.gitDir(name)
	if _, err := w.git("", "init", "--bare", "--template=", dir); err != nil {
		return nil, err
	}
	history := commit("main", "", "Start", file("README.md", "# "+name+"\n")+file("a.go", "package widgets\n")) +
		commit("feature", "refs/heads/main", "Retry failed requests", file("retry.go", "package widgets\n\nconst retries = 3\n"))
	if _, err := w.git(history, "--git-dir", dir, "fast-import"); err != nil {
		return nil, err
	}
	return w.back(w.Hub.AddRepo(name), dir), nil
}

// Fork adds a fork of parent, with the branches that it has now.
func (w *World) Fork(parent *fakehub.Repo, name string) (*fakehub.Repo, error) {
	dir := w.gitDir(name)
	if _, err := w.git("", "clone", "--bare", "--template=", parent.GitDir, dir); err != nil {
		return nil, err
	}
	return w.back(parent.Fork(name), dir), nil
}

func (w *World) back(repo *fakehub.Repo, dir string) *fakehub.Repo {
	w.Hub.Edit(func() { repo.GitDir = dir })
	return repo
}

// Rename renames a repository. Git reaches it by both names.
func (w *World) Rename(repo *fakehub.Repo, name string) error {
	repo.Rename(name)
	link := w.gitDir(name)
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return err
	}
	return os.Symlink(repo.GitDir, link)
}

// Commit writes a file on a branch as somebody else would, without the
// checkout knowing, and returns the commit. A new branch starts from the
// default one.
func (w *World) Commit(repo *fakehub.Repo, branch, path, content string) (oid string, err error) {
	parent, err := w.GitIn(repo, "rev-parse", "--verify", "refs/heads/"+branch)
	if err != nil {
		parent = "HEAD^0"
	}
	stream := commit(branch, parent, "Change "+path, file(path, content)) + "get-mark :1\n"
	return w.git(stream, "--git-dir", repo.GitDir, "fast-import")
}

func (w *World) checkOut() error {
	if err := os.MkdirAll(w.Checkout, 0o700); err != nil {
		return err
	}
	// Not a clone, which would refuse a directory that already has files.
	for _, args := range [][]string{
		{"init"},
		{"remote", "add", "--fetch", "--master", "main", "origin", w.Repo.GitDir},
		{"branch", "--track", "main", "origin/main"},
		{"checkout", "--track", "origin/feature"},
	} {
		if _, err := w.Git(args...); err != nil {
			return err
		}
	}
	return nil
}

// commit and file write git fast-import's language.
func commit(branch, parent, message, files string) string {
	if parent != "" {
		parent = "from " + parent + "\n"
	}
	return fmt.Sprintf("commit refs/heads/%s\nmark :1\ncommitter Contributor <contributor@example.com> 1700000000 +0000\n%s%s%s\n",
		branch, data(message), parent, files)
}

func file(path, content string) string { return "M 100644 inline " + path + "\n" + data(content) }

func data(content string) string { return fmt.Sprintf("data %d\n%s\n", len(content), content) }
