package github

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// Checks are the check runs and commit statuses of one commit.
type Checks struct {
	Commit string  // empty if the token cannot see it
	Runs   []Check // the latest run of each check
	Hidden bool    // GitHub refused the whole list to this token

	// QueuedAt is when GitHub first made room for the commit's checks, which it
	// does on a push. It is zero if that is not known.
	QueuedAt time.Time
}

// A Check is a check run or a commit status. The zero value is one that the
// token may not see.
type Check struct {
	Name        string
	Workflow    string // empty outside Actions
	State       string // GitHub's word, such as SUCCESS, FAILURE or IN_PROGRESS
	URL         string
	StartedAt   time.Time // zero for a commit status, and before a run starts
	Summary     string    // what the check says about its own result, in Markdown
	Annotations []Annotation

	// MoreAnnotations counts those that were not read.
	MoreAnnotations int

	job int64 // 0 outside Actions
}

// HasLog reports whether the check is a job of Actions, for [Client.ReadLog].
func (c Check) HasLog() bool { return c.job != 0 }

// An Annotation is a message that a check attached to a line.
type Annotation struct {
	Path    string
	Line    int
	Level   string // FAILURE, WARNING or NOTICE
	Message string
}

const checksFragment = `
fragment checks on StatusCheckRollupContextConnection {
  nodes {
    ... on CheckRun {
      databaseId name status conclusion detailsUrl startedAt title summary
      checkSuite { id app { slug } workflowRun { event workflow { name } } }
      annotations(first: 50) { totalCount nodes { path annotationLevel message location { start { line } } } }
    }
    ... on StatusContext { context state targetUrl description }
  }` + forward + `
}`

const headChecksFragment = `
fragment headChecks on Commit { statusCheckRollup { contexts(first: $pageSize) { ...checks } } }` + checksFragment

const moreChecksQuery document = `
query MoreChecks($id: ID!, $cursor: String!, ` + pageParameter + `) {
  node(id: $id) {
    ... on PullRequest { commits(last: 1) { nodes { commit { oid statusCheckRollup { contexts(first: $pageSize, after: $cursor) { ...checks } } } } } }
  }
}` + checksFragment

type commitNode struct {
	OID               string
	CommittedDate     time.Time
	CheckSuites       page[struct{ CreatedAt time.Time }]
	StatusCheckRollup struct{ Contexts page[checkNode] }
}

type lastCommit = page[struct{ Commit commitNode }]

type checkNode struct {
	DatabaseID                                           int64
	Name, Status, Conclusion, DetailsURL, Title, Summary string
	Context, State, TargetURL, Description               string
	StartedAt                                            time.Time

	CheckSuite struct {
		ID          string
		App         struct{ Slug string }
		WorkflowRun struct {
			Event    string
			Workflow struct{ Name string }
		}
	}
	Annotations struct {
		TotalCount int
		Nodes      []struct {
			Path, AnnotationLevel, Message string
			Location                       struct{ Start struct{ Line int } }
		}
	}
}

// checks reads the remaining pages of the checks on a pull request's last commit.
func (c *Client) checks(ctx context.Context, pullID string, commit commitNode) (Checks, error) {
	nodes, err := commit.StatusCheckRollup.Contexts.andLater(func(cursor string) (page[checkNode], error) {
		data, err := query[struct{ Node struct{ Commits lastCommit } }](ctx, c, moreChecksQuery, cursorVariables{pullID, cursor})
		// After a push, the next page would be that of another commit.
		if err != nil || len(data.Node.Commits.Nodes) == 0 || data.Node.Commits.Nodes[0].Commit.OID != commit.OID {
			return page[checkNode]{}, err
		}
		return data.Node.Commits.Nodes[0].Commit.StatusCheckRollup.Contexts, nil
	})
	checks := Checks{Commit: commit.OID, Hidden: len(nodes) == 0 && c.refusedChecks}
	for _, suite := range commit.CheckSuites.Nodes {
		checks.QueuedAt = suite.CreatedAt
	}
	for _, n := range latestRuns(nodes) {
		checks.Runs = append(checks.Runs, n.check())
	}
	return checks, err
}

// refusesChecks reports whether e withholds a commit, or its checks.
func (e graphqlError) refusesChecks() bool {
	return e.Type == "FORBIDDEN" && e.under("commits") && !e.under("checkSuites")
}

// latestRuns leaves out each run that a later run of the same check has
// replaced. GitHub keeps them all on the list.
func latestRuns(nodes []checkNode) []checkNode {
	var latest []checkNode
	places := map[checkKey]int{}
	for _, n := range nodes {
		switch place, seen := places[n.key()]; {
		case !seen || n.Name+n.Context == "":
			places[n.key()], latest = len(latest), append(latest, n)
		case !n.isOlderThan(latest[place]):
			latest[place] = n
		}
	}
	return latest
}

// A checkKey is the same for all runs of one check.
type checkKey struct{ name, context, app, workflow, event, suite string }

func (n checkNode) key() checkKey {
	run := n.CheckSuite.WorkflowRun
	key := checkKey{name: n.Name, context: n.Context, app: n.CheckSuite.App.Slug, workflow: run.Workflow.Name, event: run.Event}
	// Without actions: read, the workflow is unknown. A job of the same name in
	// another run may then be another check, and must not hide a failure.
	if n.isJob() && key.workflow == "" {
		key.suite = n.CheckSuite.ID
	}
	return key
}

func (n checkNode) isJob() bool { return n.CheckSuite.App.Slug == "github-actions" }

// isOlderThan goes by the ids where a run has not started yet.
func (n checkNode) isOlderThan(other checkNode) bool {
	if n.StartedAt.IsZero() || other.StartedAt.IsZero() || n.StartedAt.Equal(other.StartedAt) {
		return n.DatabaseID < other.DatabaseID
	}
	return n.StartedAt.Before(other.StartedAt)
}

func (n checkNode) check() Check {
	check := Check{
		Name: n.Name + n.Context, Workflow: n.CheckSuite.WorkflowRun.Workflow.Name,
		State: cmp.Or(n.Conclusion, n.Status, n.State), URL: n.DetailsURL + n.TargetURL,
		StartedAt:       n.StartedAt,
		Summary:         fmt.Sprintf("%s\n\n%s", n.Title+n.Description, n.Summary),
		MoreAnnotations: n.Annotations.TotalCount - len(n.Annotations.Nodes),
	}
	if n.isJob() {
		check.job = n.DatabaseID
	}
	for _, a := range n.Annotations.Nodes {
		check.Annotations = append(check.Annotations, Annotation{a.Path, a.Location.Start.Line, a.AnnotationLevel, a.Message})
	}
	return check
}
