// Package fakehub is a GitHub for tests, the demo and benchmarks: an HTTP
// server that executes GraphQL, keeps state, and can be made slow or faulty.
//
// Like GitHub, it does what it is told. Node ids are global, so a valid id of
// a stranger's repository is written to without complaint.
//
// Methods are safe to call while the hub serves. Fields, of the hub and of
// everything in it, are read and set before it serves or inside [Hub.Edit].
//
// The hub shares no code with the product. It starts no process unless a
// repository has a git directory, and never waits while it holds its lock, so
// with [Hub.Transport] it runs on the fake clock of testing/synctest.
package fakehub

import (
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Token is the token that a new hub accepts.
const Token = "fakehub-7c1e94b0d25a4f68b3e0"

// Logins. The spelling gives the kind of account: "name[bot]" is an app,
// "name[mannequin]" an imported user, "org/name" a team.
const (
	Maintainer = "maintainer" // a new hub's viewer
	Reviewer   = "reviewer"   // writes whatever names no author
	Copilot    = "copilot-pull-request-reviewer[bot]"
	Ghost      = "ghost" // a deleted account: null as an author, unknown as a login
)

// An Op is a kind of write.
type Op string

// The writes that the hub knows.
const (
	OpReply         Op = "reply"
	OpResolve       Op = "resolve"
	OpUnresolve     Op = "unresolve"
	OpComment       Op = "comment"
	OpReview        Op = "review"
	OpEditComment   Op = "edit-comment"
	OpDeleteComment Op = "delete-comment"
	OpRequestReview Op = "request-review"
	OpCreatePull    Op = "create-pull"
	OpUpdatePull    Op = "update-pull"
	OpMerge         Op = "merge"
	OpEnqueue       Op = "enqueue"
	OpPush          Op = "push" // seen only when it comes over HTTP
)

// Ops lists every kind of write.
func Ops() []Op {
	return []Op{OpReply, OpResolve, OpUnresolve, OpComment, OpReview, OpEditComment, OpDeleteComment, OpRequestReview, OpCreatePull, OpUpdatePull, OpMerge, OpEnqueue, OpPush}
}

// A Hub is one GitHub host.
type Hub struct {
	Host   string // as it appears in URLs
	Viewer string // whose token it is
	Token  string
	Delay  Delay
	Lag    time.Duration // how long queries take to show what a mutation did
	Lacks  []Feature     // what this server's schema is too old for

	Denied         []Op       // what the token may not do
	HideDenials    bool       // viewerCan fields are true even for what is denied
	IgnoreRequests bool       // review requests succeed and do nothing
	Unreadable     []Withheld // what the token may not read
	CopilotRefusal string     // a failureReason, such as NO_QUOTA_REMAINING

	mu          sync.Mutex
	repos       map[string]*Repo // by lower-case name, former names too
	nodes       map[string]node
	serials     map[string]uint32
	faults      []*Fault
	limit       *rateLimit
	triggers    []*trigger
	writes      []Write
	requests    []Request
	connections int
	server      *http.Server
	closed      chan struct{}
	closeOnce   sync.Once
}

// Delay models the network and GitHub's own work.
type Delay struct {
	Handshake time.Duration // before a connection's first request
	Request   time.Duration // before every request
	Write     time.Duration // for each write that a request commits
}

// A Write is a change that a client made.
type Write struct {
	Time   time.Time
	Op     Op
	Repo   string // OWNER/NAME
	Number int    // of the issue or pull request
	Target string // the node id of the thread, issue or pull request
	Place  string // a thread's PATH:LINE, a review's state, a pushed branch, or a pull request's BASE...HEAD
	Title  string
	Body   string // the text, the reason for resolving, the reviewer, or the pushed commit
}

// A Request is one that the hub received, whatever became of it.
type Request struct {
	Time       time.Time
	Method     string
	Host       string
	Path       string
	Query      string    // the GraphQL document
	Variables  string    // as JSON
	Fields     []string  // the operation's top-level fields, without their aliases
	Mutation   bool      // a GraphQL mutation, a REST write or a push
	Fault      FaultKind // the fault that struck it
	Authorized bool
}

// New returns an empty github.com. Close it when done.
func New() *Hub {
	h := &Hub{
		Host:    "github.com",
		Viewer:  Maintainer,
		Token:   Token,
		repos:   map[string]*Repo{},
		nodes:   map[string]node{},
		serials: map[string]uint32{},
		closed:  make(chan struct{}),
	}
	h.server = &http.Server{Handler: http.HandlerFunc(h.serveHTTP), ConnContext: h.connected}
	return h
}

// Edit runs f between requests. In it, use fields and call no methods.
func (h *Hub) Edit(f func()) {
	defer h.lock()()
	f()
}

// Writes returns what clients have changed, oldest first.
func (h *Hub) Writes() []Write {
	defer h.lock()()
	return slices.Clone(h.writes)
}

// Requests returns what clients have sent, oldest first.
func (h *Hub) Requests() []Request {
	defer h.lock()()
	return slices.Clone(h.requests)
}

// Connections returns how many connections clients have opened.
func (h *Hub) Connections() int {
	defer h.lock()()
	return h.connections
}

// ResetLogs forgets the writes, requests and connections so far.
func (h *Hub) ResetLogs() {
	defer h.lock()()
	h.writes, h.requests, h.connections = nil, nil, 0
}

func (h *Hub) lock() (unlock func()) {
	h.mu.Lock()
	return h.mu.Unlock
}

// newID counts each kind by itself, so that a scenario's first thread has the
// same id, and the same handle, whatever else the scenario holds.
func (h *Hub) newID(prefix string) (id string, databaseID int64) {
	h.serials[prefix]++
	serial := 3_000_000_000 + h.serials[prefix]
	packed := binary.BigEndian.AppendUint32([]byte("\x28\xf3\x51\x07\xce"), serial)
	return prefix + "_kwDO" + base64.RawURLEncoding.EncodeToString(packed), int64(serial)
}
