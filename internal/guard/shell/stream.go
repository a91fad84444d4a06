package shell

import "strings"

// A piece is some text that is worked out only if it is needed.
type piece = func() string

func constant(s string) piece { return func() string { return s } }

// A stream is a file, a pipe or a terminal.
type stream struct {
	pieces []piece
	null   bool
	into   *stream // where a pipe's reader sends what it reads
}

func unknownStream() *stream { return &stream{pieces: []piece{constant(Unknown)}} }
func nullStream() *stream    { return &stream{null: true} }

// newPipe returns a pipe, whose content is lost until something reads it.
func newPipe() *stream { return &stream{into: nullStream()} }

func (s *stream) write(text string) { s.add(constant(text)) }

func (s *stream) add(pieces ...piece) {
	switch room := mostFields - len(s.pieces); {
	case s.null || room < 0:
	case len(pieces) > room:
		s.pieces = append(append(s.pieces, pieces[:room]...), constant(Unknown))
	default:
		s.pieces = append(s.pieces, pieces...)
	}
}

// passTo records that a reader of s sends its results to next. A reader that
// keeps them passes nil.
func (s *stream) passTo(next *stream) {
	if s.into != nil && s.into.null {
		s.into = next
	}
}

func (s *stream) discarded() bool {
	for range longestPipeline { // a pipe can lead back to itself
		if s.into == nil {
			break
		}
		s = s.into
	}
	return s.null
}

// join works out the text of pieces.
func (r *runner) join(pieces []piece) string {
	limit := longestValue
	if r.exhausted() {
		limit = shortValue
		if len(pieces) > 1 {
			return Unknown
		}
	}
	var b strings.Builder
	for _, piece := range pieces {
		s := piece()
		if b.Len()+len(s) > limit {
			return Unknown
		}
		r.spent += len(s) + itemCost
		b.WriteString(s)
	}
	return b.String()
}
