package cmd

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"gh-safe/internal/exit"
)

// appendToRunnerFile adds to the file that Actions names in variable, if any.
func appendToRunnerFile(variable, content string) error {
	name := os.Getenv(variable)
	if name == "" {
		return nil
	}
	f, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = f.WriteString(content)
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		return exit.Failed.Errorf("cannot write to %s: %w", variable, err).Hint("outside Actions, unset it")
	}
	return nil
}

// summarize shows a failure on the run's page, and returns it. It may quote a
// stranger, so it is indented as code.
func summarize(failure error) error {
	if failure != nil {
		var message strings.Builder
		exit.Print(&message, failure)
		code := strings.ReplaceAll(strings.TrimSpace(message.String()), "\n", "\n    ")
		// The log has the failure in any case.
		_ = appendToRunnerFile("GITHUB_STEP_SUMMARY", fmt.Sprintf("\n### gh safe stopped\n\n    %s\n\n", code))
	}
	return failure
}
