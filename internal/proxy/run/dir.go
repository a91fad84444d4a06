package run

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

const (
	dirPattern = "gh-safe-run-*"

	// A run holds a lock on this file, which the system frees however the run ends.
	lockFile = "in-use"
)

// makeDir makes the run's temporary directory. A run that is killed cannot remove
// its own, so makeDir also removes those that earlier runs have left.
func makeDir() (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp("", dirPattern); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	_ = lock.Lock() // where there are no locks, no other run can take this one either

	var sweep sync.WaitGroup
	sweep.Go(func() { removeAbandoned(filepath.Dir(dir)) })
	return dir, func() {
		sweep.Wait()
		_ = lock.Close()
		_ = os.RemoveAll(dir) // it holds no secret
	}, nil
}

func removeAbandoned(parent string) {
	names, _ := fs.Glob(os.DirFS(parent), dirPattern) // the pattern is well formed
	for _, name := range names {
		dir := filepath.Join(parent, name)
		// A run writes this file after it has taken its lock.
		if _, err := os.Stat(filepath.Join(dir, authorityFile)); err != nil {
			continue
		}
		lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDWR))
		if free, _ := lock.TryLock(); free {
			_ = lock.Close()
			_ = os.RemoveAll(dir)
		}
	}
}
