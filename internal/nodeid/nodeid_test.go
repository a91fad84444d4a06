package nodeid

import "testing"

func TestIs(t *testing.T) {
	for s, want := range map[string]bool{
		"PRRT_kwDOAbCdEf4gHiJk": true, "PRRT_made-up": true, "BOT_kgDOAbCdEf": true, "PVTI_lADOAbCdEf4gHiJk": true,
		"MDExOlB1bGxSZXF1ZXN0MQ==": true,
		"3f2a9c1":                  false, "MAX_RETRIES": false, "octo_corp": false, "JIRA_login-fix": false,
	} {
		if Is(s) != want {
			t.Errorf("Is(%q) is not %t", s, want)
		}
	}
}
