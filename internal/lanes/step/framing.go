package step

import (
	"strings"

	"gh-safe/internal/lanes/gate"
	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/markdown"
)

// nothingToReport is the answer that posts nothing. A model does not manage to
// say nothing at all.
const nothingToReport = "NONE"

func isNothing(report string) bool {
	return strings.EqualFold(strings.Trim(report, "*`."), nothingToReport)
}

const findingsFraming = "Put each finding that is about particular lines into one code block at the end, as JSON:\n" +
	"```" + findingsTag + "\n" + `[{"path": "dir/file.go", "line": 12, "body": "What is wrong, and why."}]` + "\n```\n" +
	`"line" counts in the new version of the file. Add "startLine" for a range, and "suggestion" for the text that should replace ` +
	"those lines. Leave out what a review thread says already."

// framing returns the lines that tell an agent what it may do, and what becomes
// of its last message.
func framing(agent manifest.Agent, canEdit bool, event gate.Event) []string {
	var lines []string
	switch {
	case canEdit:
		lines = append(lines, "You may edit the files of this checkout, and run its tests. Do not commit or push: your edits are proposed for you, "+
			"and your last message, in Markdown, describes them.")
	case event.InThread():
		lines = append(lines, "You can read but not edit. Your last message, in Markdown, is posted as the answer. If you are asked for a change, "+
			"describe it, and say that writing can be approved only in the pull request's conversation, not in a review thread.")
	case event.Comment != nil:
		lines = append(lines, "You can read but not edit. Your last message, in Markdown, is posted as the answer. "+
			"If you are asked for a change, describe it and say that this run was not approved to write.")
	default:
		lines = append(lines, "You can read but not edit. Your last message, in Markdown, is posted as your report. "+
			"If there is nothing to report, make it the one word "+nothingToReport+".")
	}
	if agent.Output == manifest.Review {
		lines = append(lines, findingsFraming)
	}
	if canEdit && agent.Setup != "" {
		lines = append(lines, "A setup script has run. Git ignores the files and folders that it made, so your edits there are not proposed "+
			"unless you name the files to `git add --force`.")
	}
	if canEdit && agent.Check != "" {
		lines = append(lines, "When you have finished, this script checks your change:", markdown.CodeBlock(agent.Check))
	}
	switch {
	case agent.Confined && len(agent.Hosts) > 0:
		lines = append(lines, "Your commands have no GitHub token, and can reach only these hosts: "+strings.Join(agent.Hosts, ", ")+".")
	case agent.Confined:
		lines = append(lines, "Your commands have no GitHub token and no network.")
	}
	return lines
}
