package ui

// Green marks what is done.
func (s *IO) Green(t string) string { return s.paint("32", t) }

// Yellow marks what needs a look.
func (s *IO) Yellow(t string) string { return s.paint("33", t) }

// Red marks what went wrong.
func (s *IO) Red(t string) string { return s.paint("31", t) }

// Cyan marks what can be typed into the next command.
func (s *IO) Cyan(t string) string { return s.paint("36", t) }

// Bold marks a heading.
func (s *IO) Bold(t string) string { return s.paint("1", t) }

// Faint marks what matters less.
func (s *IO) Faint(t string) string { return s.paint("2", t) }

func (s *IO) paint(code, t string) string {
	if !s.Color || t == "" {
		return t
	}
	return "\x1b[" + code + "m" + t + "\x1b[0m"
}
