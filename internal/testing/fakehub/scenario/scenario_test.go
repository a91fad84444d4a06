package scenario_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gh-safe/internal/testing/fakehub/scenario"
)

func TestScript(t *testing.T) {
	testscript.Run(t, scenario.Scripts("testdata"))
}
