package fakehub

import (
	"fmt"
	"slices"
)

type commitView struct {
	Oid, URL, CommittedDate scalar

	call   *call
	checks *rollup
}

func (c *call) viewCommit(r *Repo, commit commit) *commitView {
	return &commitView{scalar(commit.oid), scalar(r.url() + "/commit/" + commit.oid), dateTime(commit.date), c, r.checks[commit.oid]}
}

func (v *commitView) ToCommit() (*commitView, bool) { return v, true }

func (v *commitView) StatusCheckRollup() (*rollupView, error) {
	if err := v.call.mayRead(Rollup); err != nil {
		return nil, err
	}
	return v.call.viewRollup(v.checks), nil
}

func (v *commitView) CheckSuites(args pageArgs) (*connection[suiteView], error) {
	var runs []*checkRun
	if v.checks != nil {
		runs = filter(v.checks.runs, func(run *checkRun) bool { return !run.Legacy })
	}
	return paginate("checkSuites", args, runs, v.call.viewSuite)
}

func (c *call) mayRead(what Withheld) error {
	if slices.Contains(c.Unreadable, what) {
		return failure("FORBIDDEN", "Resource not accessible by integration")
	}
	return nil
}

type rollupView struct {
	ID       scalar
	State    string
	Contexts pager[checkView]
}

func (c *call) viewRollup(r *rollup) *rollupView {
	if r == nil {
		return nil
	}
	state := "SUCCESS"
	if slices.ContainsFunc(r.runs, (*checkRun).failed) {
		state = "FAILURE"
	} else if slices.ContainsFunc(r.runs, (*checkRun).running) {
		state = "PENDING"
	}
	return &rollupView{scalar(r.id), state, func(args pageArgs) (*connection[checkView], error) {
		return paginate("contexts", args, r.runs, c.viewCheck)
	}}
}

// A checkView resolves both CheckRun and StatusContext.
type checkView struct {
	Name, Status, Context, State            string
	Conclusion, Title, Summary, Description *string
	DetailsURL, TargetURL, StartedAt        *scalar
	DatabaseID                              *int32
	CheckSuite                              *suiteView
	Annotations                             pager[annotationView]

	legacy bool
}

func (c *call) viewCheck(run *checkRun) *checkView {
	url, summary := orNull(scalar(run.URL)), orNull(run.Summary)
	if run.Legacy {
		return &checkView{Context: run.Name, State: run.State, TargetURL: url, Description: summary, legacy: true}
	}
	v := &checkView{
		Name: run.Name, Status: run.State, DetailsURL: url, Summary: summary, DatabaseID: &run.id, CheckSuite: c.viewSuite(run),
		Annotations: func(args pageArgs) (*connection[annotationView], error) {
			return paginate("annotations", args, run.Annotations, viewAnnotation)
		},
	}
	if run.State != "QUEUED" {
		v.StartedAt = new(dateTime(run.started))
	}
	if !run.running() {
		v.Status, v.Conclusion = "COMPLETED", &run.State
	}
	return v
}

func (v *checkView) ToCheckRun() (*checkView, bool)      { return v, !v.legacy }
func (v *checkView) ToStatusContext() (*checkView, bool) { return v, v.legacy }

type suiteView struct {
	ID, CreatedAt scalar
	App           *struct{ Slug string }
	WorkflowRun   func() (*workflowRunView, error)
}

type workflowRunView struct {
	Event    string
	Workflow *struct{ Name string }
}

// viewSuite gives each run a suite of its own.
func (c *call) viewSuite(run *checkRun) *suiteView {
	return &suiteView{scalar(fmt.Sprint("CS_", run.id)), dateTime(run.started), &struct{ Slug string }{run.App}, func() (*workflowRunView, error) {
		if run.App != "github-actions" {
			return nil, nil
		}
		if err := c.mayRead(Actions); err != nil {
			return nil, err
		}
		return &workflowRunView{run.Event, &struct{ Name string }{run.Workflow}}, nil
	}}
}

type annotationView struct {
	Path, Message   string
	AnnotationLevel *string
	Location        *spanView
}

type spanView struct{ Start *struct{ Line int32 } }

func viewAnnotation(a Annotation) *annotationView {
	return &annotationView{a.Path, a.Message, new("FAILURE"), &spanView{&struct{ Line int32 }{int32(a.Line)}}}
}

func (v *pullView) Mergeable() string {
	switch v.pull.MergeState {
	case "DIRTY":
		return "CONFLICTING"
	case "UNKNOWN":
		return "UNKNOWN"
	}
	return "MERGEABLE"
}

func (v *pullView) MergeStateStatus() string {
	switch checks := v.call.viewRollup(v.pull.repo.checks[v.head().oid]); {
	case v.pull.MergeState != "":
		return v.pull.MergeState
	case v.pull.Draft:
		return "DRAFT"
	case checks != nil && checks.State != "SUCCESS":
		return "UNSTABLE"
	}
	return "CLEAN"
}
