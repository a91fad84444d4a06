package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// systemDirs hold the machine's programs and their settings.
var systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys"}

// runnerDirs lie among the system's. GitHub's hosted machines keep their own
// credentials there.
var runnerDirs = []string{"/opt/hca", "/opt/runner"}

// mounts returns the arguments of bubblewrap that show a command its files.
func (s *Sandbox) mounts(c Command, temp string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	accounts, err := s.writeAccounts()
	if err != nil {
		return nil, err
	}
	args := []string{
		"--bind", temp, "/tmp", "--bind", s.home(), home, "--dir", "/var/tmp", "--ro-bind", self, Program, "--ro-bind", accounts, accountsFile,
	}

	for _, dir := range runnerDirs {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			args = append(args, "--tmpfs", dir)
		}
	}

	readable := slices.Concat(toolDirs(os.Getenv("PATH"), os.Getenv("HOME"), os.TempDir(), s.config.Workspace, s.config.Dir), s.config.Readable)
	// With systemd, this file is a link into /run.
	if resolver, err := filepath.EvalSymlinks("/etc/resolv.conf"); err == nil && c.Network.Open {
		readable = append(readable, resolver)
	}
	for _, path := range readable {
		args = append(args, "--ro-bind-try", path, path)
	}
	if c.Output != "" {
		args = append(args, "--bind", c.Output, c.Output)
	}
	if c.CanEdit {
		return append(args, "--bind", s.checkout(), s.config.Workspace), nil
	}
	return append(args, "--ro-bind", s.checkout(), s.config.Workspace), nil
}

const accountsFile = "/etc/passwd"

// writeAccounts makes a copy of the machine's accounts in which this user has the
// sandbox's home, and returns its path. Java looks there instead of at HOME, so
// Maven and Gradle would otherwise lose their downloads after each command.
func (s *Sandbox) writeAccounts() (string, error) {
	accounts, err := os.ReadFile(accountsFile)
	if err != nil {
		return "", err
	}
	const idField, homeField = 2, 5
	lines := strings.Split(string(accounts), "\n")
	for i, line := range lines {
		if fields := strings.Split(line, ":"); len(fields) > homeField && fields[idField] == strconv.Itoa(os.Getuid()) {
			fields[homeField] = home
			lines[i] = strings.Join(fields, ":")
		}
	}
	path := filepath.Join(s.config.Dir, "passwd")
	return path, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600)
}

// toolDirs returns the folders that the programs on searchPath need, beyond the
// system's. None of them holds one of the private folders.
func toolDirs(searchPath string, private ...string) []string {
	holdsPrivate := func(dir string) bool {
		return slices.ContainsFunc(private, func(path string) bool { return isWithin(path, dir) })
	}
	var dirs []string
	for _, dir := range filepath.SplitList(searchPath) {
		dir = filepath.Clean(dir)
		if !filepath.IsAbs(dir) || slices.ContainsFunc(systemDirs, func(system string) bool { return isWithin(dir, system) }) {
			continue
		}
		// The programs in a bin folder have their libraries beside it.
		if name := filepath.Base(dir); (name == "bin" || name == ".bin") && !holdsPrivate(filepath.Dir(dir)) {
			dir = filepath.Dir(dir)
		}
		if !holdsPrivate(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func isWithin(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Hide takes entries out of the top folder of the checkout. Restore puts them
// back, in place of whatever has their names by then. No link is followed.
func (s *Sandbox) Hide(names []string) (restore func() error, err error) {
	aside, err := os.MkdirTemp(s.config.Dir, "hidden")
	if err != nil {
		return nil, err
	}
	move := func(from, to string) (err error) {
		for _, name := range names {
			err = errors.Join(err, os.RemoveAll(filepath.Join(to, name)))
			if failed := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); !errors.Is(failed, fs.ErrNotExist) {
				err = errors.Join(err, failed)
			}
		}
		return err
	}
	return func() error { return move(aside, s.checkout()) }, move(s.checkout(), aside)
}

// RemoveFromHome deletes entries from the top folder of the home.
func (s *Sandbox) RemoveFromHome(names []string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.home(), name)))
	}
	return err
}
