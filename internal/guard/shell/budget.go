package shell

// The budget limits the work spent on one script. It is counted in bytes of text
// handled. Each other kind of work costs a fixed number of bytes.
const (
	budget = 16 << 20

	itemCost = 16           // one more string in a list
	stepCost = 128          // a statement, a redirection or an expansion
	slowCost = 8 * stepCost // a system call, or compiling a pattern
)

// A value that exceeds one of these limits becomes unknown. Code that is nested deeper
// than they allow is not followed.
const (
	longestValue = 2 << 20
	longestPath  = 4096
	shortValue   = 256 // a value this short stays known after the budget is spent
	mostFields   = 1024

	deepestNode     = 5000 // keeps the Go stack small
	deepestCall     = 32   // functions, eval and nested shells
	shallowCall     = 3    // calls this deep are still followed after loops stop repeating
	deepestDirStack = 32
	longestPipeline = 32 // the most stages through which discarded output is traced
)

func (r *runner) exhausted() bool { return r.spent > budget }

// mayRepeat reports whether a loop or a recursion may go on. They get only half of the
// budget, so that the commands after them are still followed.
func (r *runner) mayRepeat() bool { return r.spent <= budget/2 }
