package github

import "context"

// Edit returns the mutation that replaces the comment's text. GitHub lets
// anybody with write access edit other people's comments, so check Mine first.
func (c Comment) Edit(body string) Mutation {
	if c.inThread {
		return newMutation("updatePullRequestReviewComment", `pullRequestReviewComment { url }`, struct {
			ID   string `json:"pullRequestReviewCommentId"`
			Body string `json:"body"`
		}{c.id, body}, ignorePayload)
	}
	return newMutation("updateIssueComment", `issueComment { url }`, struct {
		ID   string `json:"id"`
		Body string `json:"body"`
	}{c.id, body}, ignorePayload)
}

// Delete returns the mutation that deletes the comment. Check Mine first, as for
// [Comment.Edit].
func (c Comment) Delete() Mutation {
	if c.inThread {
		return deletion("deletePullRequestReviewComment", c.id)
	}
	return deletion("deleteIssueComment", c.id)
}

func deletion(field, id string) Mutation {
	return newMutation(field, `clientMutationId`, struct {
		ID string `json:"id"`
	}{id}, ignorePayload)
}

const commentTextQuery document = `
query CommentText($id: ID!) {
  node(id: $id) { ... on IssueComment { body } ... on PullRequestReviewComment { body } }
}`

// CommentText reads a comment's text afresh.
func (c *Client) CommentText(ctx context.Context, comment Comment) (string, error) {
	data, err := query[struct{ Node struct{ Body string } }](ctx, c, commentTextQuery, struct {
		ID string `json:"id"`
	}{comment.id})
	if err != nil {
		return "", err
	}
	return data.Node.Body, nil
}
