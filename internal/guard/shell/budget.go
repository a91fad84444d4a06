package shell

// Work is counted in bytes handled. Other work is charged as so many bytes.
const (
	budget = 16 << 20

	itemCost = 16           // one more string in a list
	stepCost = 128          // a statement, a redirection or an expansion
	slowCost = 8 * stepCost // a system call, or compiling a pattern
)

// What lies past one of these limits is unknown, or is not followed.
const (
	longestValue = 2 << 20
	longestPath  = 4096
	shortValue   = 256 // still followed when the budget is used
	mostFields   = 1024

	deepestNode     = 5000 // keeps the Go stack small
	deepestCall     = 32   // functions, eval and nested shells
	shallowCall     = 3    // still followed when loops no longer repeat
	deepestDirStack = 32
	longestPipeline = 32 // through which discarded output is traced
)

func (r *runner) exhausted() bool { return r.spent > budget }

// mayRepeat keeps half of the budget from loops and recursion, for what follows them.
func (r *runner) mayRepeat() bool { return r.spent <= budget/2 }
