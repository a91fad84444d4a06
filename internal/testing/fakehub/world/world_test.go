package world_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"testing"

	"github.com/cli/go-gh/v2/pkg/api"

	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
)

func git(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func TestEnteredWorldHasGitAndTheAPI(t *testing.T) {
	t.Setenv("GH_HOST", "ghe.example.com")
	w := world.Enter(t)
	git(t, "commit", "--allow-empty", "--message=Empty")
	git(t, "push")

	client, err := api.DefaultGraphQLClient()
	if err != nil {
		t.Fatal(err)
	}
	var got struct {
		Node struct{ HeadRefOid, URL string }
	}
	err = client.Do(`query($id: ID!) {node(id: $id) {...on PullRequest {headRefOid url}}}`, map[string]any{"id": w.Pull.ID}, &got)
	if err != nil {
		t.Fatal(err)
	}
	if head, err := w.Git("rev-parse", "HEAD"); err != nil || got.Node.HeadRefOid != head {
		t.Errorf("the hub's head is %s, the checkout's %s (%v)", got.Node.HeadRefOid, head, err)
	}
	if host := w.Hub.Requests()[0].Host; host != "api.github.com" {
		t.Errorf("the request was for %s", host)
	}
}

func TestLargePushOverHTTP(t *testing.T) {
	w := world.Enter(t)
	noise := make([]byte, 2<<20) // past the size at which git sends chunks
	_, _ = rand.Read(noise)
	if err := os.WriteFile("noise", noise, 0o600); err != nil {
		t.Fatal(err)
	}
	git(t, "add", "noise")
	git(t, "commit", "--message=Noise")
	git(t, "push", "http://x:"+fakehub.Token+"@"+world.Localhost+"/acme/widgets", "feature")
	if writes := w.Hub.Writes(); len(writes) != 1 || writes[0].Body != w.Pull.Head() {
		t.Errorf("got %+v, want one push of %s", writes, w.Pull.Head())
	}
}
