package fakehub

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// fileLimit is the most files that GitHub lists for a pull request.
const fileLimit = 3000

// A File is one file of a pull request's diff.
type File struct {
	Path  string `json:"filename"`
	Patch string `json:"patch,omitempty"` // the hunks; empty for a binary or very large file
}

// files returns the diff that a test has set, or else the one that git finds.
func (c *call) files(p *Pull) []File {
	if p.Files != nil || p.repo.GitDir == "" || p.HeadRepo == nil {
		return p.Files
	}
	out := p.git("-c", "core.quotePath=false", "diff", "--no-renames", "--no-prefix", c.tips(p.repo)[p.Base].oid+"..."+p.follow(c.tips).oid)
	var files []File
	for _, section := range strings.Split("\n"+out, "\ndiff --git ")[1:] {
		names, _, _ := strings.Cut(section, "\n") // the same path twice
		file := File{Path: names[:len(names)/2]}
		if start := strings.Index(section, "\n@@ "); start >= 0 {
			file.Patch = strings.TrimSuffix(section[start+1:], "\n")
		}
		files = append(files, file)
	}
	return files
}

// earlierCommits returns the pull request's commits before head, oldest first.
func (c *call) earlierCommits(p *Pull, head string) (commits []commit) {
	if p.repo.GitDir == "" || p.HeadRepo == nil {
		return nil
	}
	for oid := range strings.FieldsSeq(p.git("rev-list", "--reverse", head+"^@", "^"+c.tips(p.repo)[p.Base].oid)) {
		commits = append(commits, commit{oid: oid})
	}
	return commits
}

// git runs git where it has the commits of both the base and the head.
func (p *Pull) git(args ...string) string {
	cmd := exec.Command("git", append([]string{"--git-dir", p.repo.GitDir}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+filepath.Join(p.HeadRepo.GitDir, "objects"))
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Errorf("fakehub: git %s for %s: %w", args, p.url(), err))
	}
	return string(out)
}

// hunkOf returns which hunk shows a line, counting from 1, or 0 if none does.
func (f File) hunkOf(side string, number int) int {
	var hunk, left, right int
	for line := range strings.Lines(f.Patch) {
		if header := strings.Fields(line); line[0] == '@' {
			hunk++
			_, _ = fmt.Sscanf(header[1], "-%d", &left)
			_, _ = fmt.Sscanf(header[2], "+%d", &right)
			continue
		}
		onLeft, onRight := line[0] == ' ' || line[0] == '-', line[0] == ' ' || line[0] == '+'
		if side == "LEFT" && onLeft && left == number || side == "RIGHT" && onRight && right == number {
			return hunk
		}
		if onLeft {
			left++
		}
		if onRight {
			right++
		}
	}
	return 0
}

func (c *call) restFiles(p *Pull) *response {
	size, _ := strconv.Atoi(c.query.Get("per_page"))
	page, _ := strconv.Atoi(c.query.Get("page"))
	size, page = min(cmp.Or(size, 30), pageLimit), max(page, 1)
	files := c.files(p)
	listed := min(len(files), fileLimit)
	return jsonResponse(http.StatusOK, append([]File{}, files[min((page-1)*size, listed):min(page*size, listed)]...))
}
