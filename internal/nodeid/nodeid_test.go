package nodeid

import "testing"

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		texts         []string
		is, resembles bool
	}{
		{[]string{"PRRT_kwDOAbCdEf4gHiJk", "PRRT_made-up", "U_kgDOAB12cw", "PVTI_lADOAbCdEf4gHiJk", "MDU6SXNzdWUxMjM0NTY=", "MDExOlB1bGxSZXF1ZXN0MQ=="}, true, true},
		{[]string{"PRRT_kwDO...", "I_abc", "MAX_RETRIES", "JIRA_login-fix"}, false, true},
		{[]string{"", "3f2a9c1", "octo_corp", "I_think so", "aGVsbG8gd29ybGQh", "PRRT_kwDOK9x2\uFFFF"}, false, false},
	} {
		for _, s := range c.texts {
			if Is(s) != c.is || Resembles(s) != c.resembles {
				t.Errorf("%q: got %t and %t, want %t and %t", s, Is(s), Resembles(s), c.is, c.resembles)
			}
		}
	}
}
