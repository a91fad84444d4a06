package verify

import (
	"context"
	"time"

	"gh-safe/internal/clock"
	"gh-safe/internal/github"
	"gh-safe/verify/protocol"
)

// sendPatiently returns a function that sends the mutation, and retries while GitHub
// rejects it with one of the phrases. Each phrase must name a cause that passes within
// moments. A rejection changes nothing, so a retry cannot write twice.
func sendPatiently(client *github.Client, mutation github.Mutation, phrases ...string) func(context.Context) protocol.Response {
	const longestPause = 4 * time.Second
	return func(ctx context.Context) protocol.Response {
		for pause := time.Second; ; pause *= 2 {
			result := client.Mutate(ctx, mutation)[0]
			if !github.Says(result.Err, phrases...) || pause > longestPause || clock.Sleep(ctx, pause) != nil {
				return protocol.ResponseOf(result)
			}
		}
	}
}
