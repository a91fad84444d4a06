package github

// A NewReview is a review to submit, with its threads.
type NewReview struct {
	Verdict ReviewState // Commented, Approved or ChangesRequested
	Commit  string
	Body    string
	Threads []NewThread
}

// A NewThread is a thread that a [NewReview] starts.
type NewThread struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Side      string `json:"side"`
	StartLine int    `json:"startLine,omitempty"`
	StartSide string `json:"startSide,omitempty"`
	Body      string `json:"body"`
}
