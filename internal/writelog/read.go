package writelog

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// linePrefix is how [Append] starts a line. The time comes next, so an old
// entry can be passed over without decoding it.
const linePrefix = `{"version":1,"time":"`

// A Filter chooses entries. The zero value chooses all of them.
type Filter struct {
	Since       time.Time
	Repository  string // OWNER/REPO, in any case
	OnlyRefused bool
}

// A Result is what [Read] found.
type Result struct {
	Entries []Entry // oldest first

	Older       int // entries from before Filter.Since
	Damaged     int // lines that are no entry, such as one that a crash cut short
	NewerFormat int // entries that only a later version of gh safe can read
}

// Read returns the entries that the filter chooses. A log that does not exist
// yet is empty.
func Read(filter Filter) (Result, error) {
	dir, err := Dir()
	if err != nil {
		return Result{}, err
	}
	numbers, err := fileNumbers(dir)
	if err != nil {
		return Result{}, err
	}
	// Decoding is most of the work, and each file can be decoded by itself.
	parts, errs := make([]Result, len(numbers)), make([]error, len(numbers))
	var wg sync.WaitGroup
	for i, number := range numbers {
		wg.Go(func() { errs[i] = parts[i].addFile(filepath.Join(dir, fileName(number)), filter) })
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		return Result{}, err
	}
	var result Result
	entries := make([][]Entry, len(parts))
	for i, part := range parts {
		entries[i] = part.Entries
		result.Older += part.Older
		result.Damaged += part.Damaged
		result.NewerFormat += part.NewerFormat
	}
	result.Entries = withoutReplaced(slices.Concat(entries...))
	// A process can be overtaken between noting the time and writing.
	slices.SortStableFunc(result.Entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return result, nil
}

// withoutReplaced keeps the last entry of each ID.
func withoutReplaced(entries []Entry) []Entry {
	left := map[string]int{}
	for _, e := range entries {
		left[e.ID]++
	}
	kept := entries[:0]
	for _, e := range entries {
		if left[e.ID]--; e.ID == "" || left[e.ID] == 0 {
			kept = append(kept, e)
		}
	}
	return kept
}

func (r *Result) addFile(path string, filter Filter) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a writer has just removed the oldest
	} else if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	lines := bufio.NewScanner(f)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	for lines.Scan() {
		r.add(lines.Bytes(), filter)
	}
	return lines.Err()
}

func (r *Result) add(stored []byte, filter Filter) {
	if len(stored) == 0 {
		return
	}
	if at, ok := peekTime(stored); ok && at.Before(filter.Since) {
		r.Older++
		return
	}
	var l line
	err := json.Unmarshal(stored, &l)
	switch {
	case l.Version > formatVersion:
		r.NewerFormat++
	case err != nil || l.Version < 1:
		r.Damaged++
	case l.Time.Before(filter.Since):
		r.Older++
	case filter.matches(l.Entry):
		l.OnlyCopy, l.ID = l.Old, l.Key
		r.Entries = append(r.Entries, l.Entry)
	}
}

func peekTime(stored []byte) (at time.Time, ok bool) {
	rest, ok := bytes.CutPrefix(stored, []byte(linePrefix))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	ok = ok && at.UnmarshalText(value) == nil
	return at, ok
}

func (f Filter) matches(e Entry) bool {
	return (!f.OnlyRefused || e.Outcome == Refused) &&
		(f.Repository == "" || strings.EqualFold(withoutHost(e.Repository), withoutHost(f.Repository)))
}

func withoutHost(repository string) string {
	if _, rest, _ := strings.Cut(repository, "/"); strings.Contains(rest, "/") {
		return rest
	}
	return repository
}

// ByRepository groups entries by repository, in the order of each repository's
// first entry.
func ByRepository(entries []Entry) [][]Entry {
	var groups [][]Entry
	index := map[string]int{}
	for _, e := range entries {
		name := strings.ToLower(e.Repository)
		if _, ok := index[name]; !ok {
			index[name], groups = len(groups), append(groups, nil)
		}
		groups[index[name]] = append(groups[index[name]], e)
	}
	return groups
}
