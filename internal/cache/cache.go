// Package cache keeps small files that help one run of gh safe work with the
// next. Only the user can read them, and deleting them loses no work on GitHub.
//
// They live in the user's cache directory. An agent's sandbox may forbid writing
// there, so the temporary directory is the second choice.
package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Digest returns a short hash of s that is safe in a file's name.
func Digest(s string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(s))) }

func temporaryDir() string { return filepath.Join(os.TempDir(), fmt.Sprint("gh-safe-", os.Getuid())) }

func userDir() (string, error) {
	base, err := os.UserCacheDir()
	return filepath.Join(base, "gh-safe"), err
}

// Use calls use with each directory, in the order of choice, until it succeeds.
func Use(use func(dir string) error) error {
	try := func(dir string) error {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := checkOurs(dir); err != nil {
			return err
		}
		return use(dir)
	}
	if dir, err := userDir(); err == nil && try(dir) == nil {
		return nil
	}
	return try(temporaryDir())
}

// checkOurs returns an error if another user owns the directory. It finds out by setting
// the mode, which only the owner may do.
func checkOurs(dir string) error { return os.Chmod(dir, 0o700) }

// Write replaces the named file in one step, and returns its path.
func Write(name string, content []byte) (path string, err error) {
	err = Use(func(dir string) error {
		path = filepath.Join(dir, name)
		// A cache need not survive a power cut, so no time is spent on syncing it.
		f, err := os.CreateTemp(dir, name)
		if err != nil {
			return err
		}
		defer os.Remove(f.Name()) //nolint:errcheck // It is gone after the rename.
		_, err = f.Write(content)
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
		return os.Rename(f.Name(), path)
	})
	return path, err
}

// ReadAll returns the content of the named file in each directory that has it.
func ReadAll(name string) [][]byte {
	var contents [][]byte
	user, noUserDir := userDir()
	for dir, distrust := range map[string]error{user: noUserDir, temporaryDir(): checkOurs(temporaryDir())} {
		if content, err := os.ReadFile(filepath.Join(dir, name)); errors.Join(distrust, err) == nil {
			contents = append(contents, content)
		}
	}
	return contents
}

// SaveInput keeps text that a later command is to read, and returns its path.
// Such a file is deleted after a week.
func SaveInput(content string) (path string, err error) {
	const prefix, week = "input-", 7 * 24 * time.Hour
	if path, err = Write(prefix+Digest(content), []byte(content)); err != nil {
		return "", err
	}
	saved, _ := filepath.Glob(filepath.Join(filepath.Dir(path), prefix+"*"))
	for _, other := range saved {
		if info, err := os.Stat(other); err == nil && time.Since(info.ModTime()) > week {
			_ = os.Remove(other) // The next run tries again.
		}
	}
	return path, nil
}
