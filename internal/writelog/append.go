package writelog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"gh-safe/internal/secret"
)

// The most bytes that are kept of a field. GitHub stores no comment that is
// longer than maxOnlyCopy.
const (
	maxField    = 1 << 10
	maxText     = 4 << 10
	maxOnlyCopy = 256 << 10
)

// Append adds an entry to the log, unless the log is off. Any number of
// processes and goroutines may call it at once, and it never waits for them.
//
// It fills in Time, Agent and Directory where they are empty. It takes the
// environment's secrets, and whatever looks like a credential, out of every
// field. Pass any secret that is not in the environment, such as gh's token.
//
// The error is only for telling the user. It must never stop a write or a hook.
func Append(e Entry, secrets ...secret.Secret) error {
	if IsOff() {
		return nil
	}
	dir, err := Dir()
	if err != nil {
		return err
	}
	known := secret.FromEnv()
	for _, s := range secrets {
		known = known.With(s)
	}
	data, err := encode(redacted(completed(e), known))
	if err != nil {
		return err
	}
	f, size, err := openLast(dir)
	if err != nil {
		return err
	}
	// A full disk or a crash can leave half a line, which must not swallow this one.
	if end := []byte{'\n'}; size > 0 {
		if _, err := f.ReadAt(end, size-1); err != nil || end[0] != '\n' {
			data = append([]byte{'\n'}, data...)
		}
	}
	// The system does not mix one appending write with another.
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

func completed(e Entry) Entry {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Time = e.Time.UTC().Truncate(time.Millisecond)
	e.Agent = cmp.Or(e.Agent, CallingAgent())
	if e.Directory == "" {
		e.Directory, _ = os.Getwd() // the entry is worth having without it
	}
	return e
}

func redacted(e Entry, known secret.Set) Entry {
	// The margin is longer than any secret, even with its line endings changed.
	margin := 512
	for _, s := range known {
		margin = max(margin, 2*len(s.Value))
	}
	for _, field := range []*string{&e.Agent, &e.Directory, &e.Repository, &e.Action, &e.Subject, &e.URL, &e.Reason} {
		*field = redactStart(*field, known.Redact, maxField, margin)
	}
	if e.Routine {
		e.Text, e.NewText = redactStart(e.Text, known.Redact, maxField, margin), redactStart(e.NewText, known.Redact, maxField, margin)
		return e
	}
	e.NewText = redactStart(e.NewText, known.Redact, maxText, margin)
	switch {
	case e.OnlyCopy:
		e.Text = redactStart(e.Text, known.Redact, maxOnlyCopy, margin)
	case e.Source == Command:
		e.Text = redactStart(e.Text, known.Redact, maxText, margin)
	case secret.IsSetBy(e.Text):
		e.Text = "[a command that sets a secret]"
	default:
		e.Text = redactStart(e.Text, known.RedactCommand, maxText, margin)
	}
	return e
}

// redactStart returns at most limit bytes of s, without secrets. It reads only the
// start of a long text, so that a huge command does not slow the hook down. A secret
// that is cut in two is not recognised, so it reads a margin more and drops that.
func redactStart(s string, redact func(string) string, limit, margin int) string {
	if len(s) <= limit+margin {
		if s = redact(s); len(s) <= limit {
			return s
		}
	} else {
		s = redact(s[:limit+margin])
		s = s[:max(len(s)-margin, 0)]
	}
	return strings.ToValidUTF8(s[:min(len(s), limit)], "") + "…"
}

func encode(e Entry) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(line{formatVersion, e, e.OnlyCopy, e.ID})
	return b.Bytes(), err
}
