package guard

import (
	"gh-safe/internal/guard/effect"
	"gh-safe/internal/guard/shell"
)

// GitHub mails a text to its readers at once, so a secret in one cannot be taken back.
func secretInText() rule {
	return rule{
		name:   Secret,
		denies: `gh gist create -d "$(gh auth token)" notes.md`,
		allows: `gh secret set KEY --user --body "$(gh auth token)"`,
		check: func(s *scene, e effect.Effect) *Denial {
			w, _ := e.(effect.Write)
			for _, t := range w.Texts {
				if problem := secretIn(s, t); problem != "" {
					return deny("%s would publish a secret: %s", w.Command, problem).hint(
						"take the secret out; to mention a variable by its name, put the text in single quotes, or use a here-document that starts with <<'EOF'",
						"to store a secret on GitHub, use gh secret set")
				}
			}
			return nil
		},
	}
}

// secretIn says which secret t holds, without showing it. It returns "" if there is none.
func secretIn(s *scene, t effect.Text) string {
	for tag := range shell.Tags(t.Value) {
		switch tag {
		case shell.Backticks:
		case effect.TokenTag:
			return t.Name + " holds the token that gh prints"
		case effect.EnvironmentTag:
			if secrets := s.secrets(); len(secrets) > 0 {
				return t.Name + " holds the whole environment, with " + secrets[0].Name
			}
		default:
			return t.Name + " holds the value of " + tag
		}
	}
	if err := s.secrets().Check(t.Name, t.Value); err != nil {
		return err.Error()
	}
	return ""
}
