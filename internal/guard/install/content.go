package install

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"gh-safe/internal/text"
)

// A content is a file's text, and how to get the same bytes from it again.
// Unlike [text.Read], reading it changes no line ending.
type content struct {
	exists bool
	bom    string
	text   string
}

const (
	bomUTF8    = "\xef\xbb\xbf"
	bomUTF16LE = "\xff\xfe"
	bomUTF16BE = "\xfe\xff"
)

func decode(data string) (content, error) {
	c := content{exists: true}
	for _, bom := range []string{bomUTF8, bomUTF16LE, bomUTF16BE} {
		if strings.HasPrefix(data, bom) {
			c.bom = bom
		}
	}
	var err error
	c.text, err = c.encoding().NewDecoder().String(data[len(c.bom):])
	if again, _ := c.encode(); err != nil || again != data || strings.Contains(c.text, "\x00") {
		return content{}, text.ErrNotText
	}
	return c, nil
}

func (c content) encode() (string, error) {
	data, err := c.encoding().NewEncoder().String(c.text)
	return c.bom + data, err
}

func (c content) encoding() encoding.Encoding {
	switch c.bom {
	case bomUTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bomUTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// lineEnding returns that of the first line.
func lineEnding(s string) string {
	if line, _, ok := strings.Cut(s, "\n"); ok && strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}
