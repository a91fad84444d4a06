package verify_test

import "fmt"

func init() {
	gitTrials = append(gitTrials, namedGitTrial{"create", func(f *gitFixture) trial {
		f.serial++
		branch := fmt.Sprint("new", f.serial)
		f.git("switch", "--no-track", "--create", branch, "main")
		f.git("commit", "--allow-empty", "--message=New")
		return trial{command: "create --title New -F -", stdin: "Why.", want: []string{"push acme/widgets " + branch, "create-pull acme/widgets main..." + branch}}
	}})
}
