package fakehub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A rollup is the checks of one commit.
type rollup struct {
	id   string
	runs []*checkRun
}

// A Check is a job of Actions, a check run of another app, or with Legacy a
// commit status.
type Check struct {
	Name        string
	State       string // a conclusion such as SUCCESS, or a status such as IN_PROGRESS
	URL         string
	Workflow    string // by default CI
	Event       string // by default pull_request
	App         string // by default github-actions
	Legacy      bool
	Summary     string
	Annotations []Annotation
	Log         string
}

// An Annotation is a failure that a check reports for a line.
type Annotation struct {
	Path    string
	Line    int
	Message string
}

type checkRun struct {
	Check
	id      int32
	started time.Time
}

// A Withheld is something that a narrow token may not read.
type Withheld string

// What a token can be kept from reading.
const (
	Rollup    Withheld = "rollup"  // the whole list of checks
	Actions   Withheld = "actions" // workflow runs and their logs
	Reactions Withheld = "reactions"
	Commits   Withheld = "commits" // a pull request's list of commits
)

// AddCheck reports a check on the present head. It updates a run of that check
// that has not finished, and a commit status of that name. Otherwise it adds a
// run, and the earlier runs stay on the list, as they do on GitHub.
func (p *Pull) AddCheck(check Check) {
	hub := p.repo.hub
	defer hub.lock()()
	oid := p.follow((*Repo).tips).oid
	r := p.repo.checks[oid]
	if r == nil {
		r = &rollup{}
		r.id, _ = hub.newID("SCR")
		p.repo.checks[oid], hub.nodes[r.id] = r, r
	}
	check.Workflow, check.Event = cmp.Or(check.Workflow, "CI"), cmp.Or(check.Event, "pull_request")
	check.App = cmp.Or(check.App, "github-actions")
	for _, run := range r.runs {
		same := run.Name == check.Name && run.Workflow == check.Workflow && run.Event == check.Event && run.Legacy == check.Legacy
		if same && (run.Legacy || run.running()) {
			run.Check = check
			return
		}
	}
	hub.newID("CR")
	r.runs = append(r.runs, &checkRun{check, int32(hub.serials["CR"]), time.Now()})
}

func (c Check) running() bool {
	return slices.Contains([]string{"EXPECTED", "REQUESTED", "QUEUED", "WAITING", "PENDING", "IN_PROGRESS"}, c.State)
}

func (c Check) failed() bool {
	return !c.running() && !slices.Contains([]string{"SUCCESS", "NEUTRAL", "SKIPPED"}, c.State)
}

// logHost is the storage that GitHub redirects to for a job's log.
const logHost = "logs.example.com"

// jobLog answers a request for a job's log. It returns nil for any other request.
func (c *call) jobLog(method, path string) *response {
	_, rest, isJob := strings.Cut(path, "/actions/jobs/")
	if !isJob || method != http.MethodGet || !strings.HasSuffix(rest, "/logs") {
		return nil
	}
	if slices.Contains(c.Unreadable, Actions) {
		return restError(http.StatusForbidden, "Resource not accessible by integration")
	}
	r := newResponse(http.StatusFound, "text/html", nil)
	r.header.Set("Location", "https://"+logHost+"/"+strings.TrimSuffix(rest, "/logs")+"?sig=signature")
	return r
}

// storedLog serves a log from the storage, which refuses any credential.
func (c *call) storedLog(req *http.Request) *response {
	if req.Header.Get("Authorization") != "" {
		return newResponse(http.StatusBadRequest, "text/plain", []byte("The storage takes no Authorization header."))
	}
	for _, node := range c.nodes {
		if r, ok := node.(*rollup); ok {
			for _, run := range r.runs {
				if req.URL.Path == fmt.Sprint("/", run.id) && run.Log != "" {
					return newResponse(http.StatusOK, "text/plain", []byte(run.Log))
				}
			}
		}
	}
	return restNotFound()
}
