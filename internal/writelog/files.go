package writelog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gh-safe/internal/state"
)

// The log is a row of numbered files, and entries go into the last one. No file
// is ever renamed, so processes need no lock: those that find the last file
// full all open the same next one.
const (
	fileSize  = 2 << 20
	fileCount = 8
)

// Dir returns the directory that holds the log's files.
func Dir() (string, error) {
	dir, err := state.Dir()
	return filepath.Join(dir, "log"), err
}

// IsOff reports whether the user has turned logging off with GH_SAFE_LOG.
func IsOff() bool {
	switch strings.ToLower(os.Getenv("GH_SAFE_LOG")) {
	case "off", "0", "false", "no":
		return true
	}
	return false
}

func fileName(number int) string { return fmt.Sprintf("%08d.jsonl", number) }

// fileNumbers returns the numbers of the log's files, oldest first.
func fileNumbers(dir string) ([]int, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var numbers []int
	for _, file := range files {
		number, _ := strconv.Atoi(strings.TrimSuffix(file.Name(), ".jsonl"))
		if file.Name() == fileName(number) && file.Type().IsRegular() {
			numbers = append(numbers, number)
		}
	}
	return numbers, nil
}

// openLast opens the file that the next entry goes into, and returns its size.
// When it starts a new file, it removes the oldest.
func openLast(dir string) (*os.File, int64, error) {
	numbers, err := fileNumbers(dir)
	if err != nil {
		return nil, 0, err
	}
	last := 1
	if len(numbers) > 0 {
		last = numbers[len(numbers)-1]
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, 0, err
	}
	f, size, err := openFile(dir, last)
	if err != nil || size < fileSize {
		return f, size, err
	}
	_ = f.Close() // nothing was written
	for _, number := range numbers {
		if number <= last+1-fileCount {
			_ = os.Remove(filepath.Join(dir, fileName(number))) // another process may have been faster
		}
	}
	return openFile(dir, last+1)
}

func openFile(dir string, number int) (*os.File, int64, error) {
	f, err := os.OpenFile(filepath.Join(dir, fileName(number)), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	if !info.Mode().IsRegular() { // a write to a named pipe could block
		return nil, 0, errors.Join(fmt.Errorf("%s is not a regular file", f.Name()), f.Close())
	}
	return f, info.Size(), nil
}
