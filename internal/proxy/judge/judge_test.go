package judge_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"gh-safe/internal/git"
	"gh-safe/internal/proxy"
	"gh-safe/internal/proxy/judge"
	"gh-safe/internal/proxy/request"
	"gh-safe/internal/secret"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/origin"
)

const madeUpKey = "made-up-key-0123456789abcdef"

// A fixture is a judge in acme/widgets, in front of a hub.
type fixture struct {
	*testing.T
	hub          *fakehub.Hub
	repo         *fakehub.Repo
	ours, theirs *fakehub.Thread
	stranger     *fakehub.Repo
	upstream     http.RoundTripper

	rules  judge.Rules
	judge  *judge.Judge
	token  string
	events []judge.Event
}

// run runs a test on a fake clock, so that the pauses between look-ups take no time.
func run(t *testing.T, grants string, test func(f *fixture)) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	t.Setenv(origin.GrantVariable, grants)
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{T: t, hub: fakehub.New(), token: fakehub.Token}
		defer f.hub.Close()
		f.repo, f.stranger, f.upstream = f.hub.AddRepo("acme/widgets"), f.hub.AddRepo("stranger/jobs"), f.hub.Transport()
		f.ours = f.repo.AddPull(7, "feature").AddThread("a.go", 1, "A finding")
		f.theirs = f.stranger.AddPull(15, "feature").AddThread("app.js", 3, "Another finding")
		f.rules = judge.Rules{
			Checkout: origin.New(git.Runner{}, git.Config{{Key: "remote.origin.url", Value: "https://github.com/acme/widgets"}}),
			Secrets:  secret.From([]string{"MY_API_KEY=" + madeUpKey}),
			Sites: map[string]request.Site{
				"api.github.com:443": {Host: "github.com", Role: request.API}, "uploads.github.com:443": {Host: "github.com", Role: request.API},
			},
		}
		test(f)
	})
}

func (f *fixture) request(method, url string, body io.Reader) *http.Request {
	if f.judge == nil {
		f.judge = judge.New(f.rules, func(e judge.Event) { f.events = append(f.events, e) })
	}
	req, _ := http.NewRequestWithContext(f.Context(), method, url, body)
	req.Header.Set("Authorization", "token "+f.token)
	return req
}

// do returns what the client gets, and then what was reported.
func (f *fixture) do(req *http.Request) string {
	f.events = nil
	var got strings.Builder
	if resp, err := f.judge.Intercept(req, f.upstream); err != nil {
		fmt.Fprint(&got, err)
	} else {
		_, _ = io.Copy(&got, resp.Body)
		_ = resp.Body.Close()
	}
	for _, e := range f.events {
		fmt.Fprintf(&got, "\n%s in %s: %s %s", e.Outcome, strings.Join(e.Places, " "), e.Reason, e.URL)
	}
	return got.String()
}

func (f *fixture) rest(method, path, body string) string {
	return f.do(f.request(method, "https://api.github.com"+path, strings.NewReader(body)))
}

func mutation(format string, args ...any) string {
	query, _ := json.Marshal("mutation { " + fmt.Sprintf(format, args...) + " }")
	return `{"query": ` + string(query) + `}`
}

func (f *fixture) mutate(format string, args ...any) string {
	return f.rest("POST", "/graphql", mutation(format, args...))
}

const reply = `addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: %q, body: %q}) { comment { url } }`

func (f *fixture) expect(got string, writes int, wants ...string) {
	f.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			f.Errorf("no %q in: %s", want, got)
		}
	}
	if n := len(f.hub.Writes()); n != writes {
		f.Errorf("the hub has %d writes, want %d, after: %s", n, writes, got)
	}
}

type upstreamFunc func(*http.Request) (*http.Response, error)

func (u upstreamFunc) RoundTrip(req *http.Request) (*http.Response, error) { return u(req) }

func answer(body string) *http.Response { return proxy.Response(200, "application/json", []byte(body)) }

func TestOnlyOriginIsWrittenTo(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.expect(f.mutate(reply, f.theirs.ID, "hi"), 0,
			`{"message":"gh safe: refused: stranger/jobs is not this checkout's origin`, "gh safe allow stranger/jobs", "refused in stranger/jobs")
		f.expect(f.mutate("a: "+reply+" b: "+reply, f.ours.ID, "hi", f.theirs.ID, "hi"), 0, "refused in stranger/jobs")
		f.expect(f.mutate(reply, "PRRT_madeUp", "hi"), 0, `GitHub knows nothing with the id "PRRT_madeUp"`)
		f.expect(f.rest("POST", "/repos/stranger/jobs/pulls/15/requested_reviewers", "{}"), 0, "refused in stranger/jobs")
		f.expect(f.mutate(reply, f.ours.ID, f.theirs.ID), 1, "sent in acme/widgets:  https://github.com/acme/widgets/pull/7#")
	})
}

func TestAHintHoldsNoTextFromThePath(t *testing.T) {
	run(t, "", func(f *fixture) {
		for _, path := range []string{"/repos/a/$(id)/issues", "/orgs/a';id;'/hooks", "/repos//issues", "/repos/a/*/issues"} {
			got := f.rest("POST", path, "{}")
			if f.expect(got, 0, "is not a name on GitHub"); strings.Contains(got, "gh safe allow") {
				f.Errorf("%s: %s", path, got)
			}
		}
	})
}

func TestAGrantOfOneNumber(t *testing.T) {
	run(t, "stranger/jobs#15", func(f *fixture) {
		const comment = `addComment(input: {subjectId: %q, body: "hi"}) { clientMutationId }`
		f.expect(f.mutate(comment, f.stranger.AddIssue(16, "Another").ID), 0, "covers only writes that are tied to that number")
		f.expect(f.rest("DELETE", "/repos/stranger/jobs/labels/bug", ""), 0, "refused in")
		f.expect(f.mutate(reply, f.theirs.ID, "hi"), 1, "sent in stranger/jobs")
		f.expect(f.rest("POST", "/repos/stranger/jobs/pulls/15/requested_reviewers", `{"reviewers": ["reviewer"]}`), 2, "sent in")
	})
}

func TestOriginIsFollowedToItsNewName(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.repo.Rename("acme/gadgets")
		f.expect(f.mutate(reply, f.ours.ID, "hi"), 1, "sent in acme/gadgets")
	})
}

func TestAGrantOfOneNumberCoversItsCommentsInREST(t *testing.T) {
	run(t, "stranger/jobs#15", func(f *fixture) {
		hub := f.upstream
		f.upstream = upstreamFunc(func(req *http.Request) (*http.Response, error) {
			// Here, each comment has the id of the pull request that it is in.
			if _, id, ok := strings.Cut(req.URL.Path, "/comments/"); ok {
				return answer(`{"html_url": "https://github.com/stranger/jobs/pull/` + id + `#issuecomment-1"}`), nil
			}
			return hub.RoundTrip(req)
		})
		f.expect(f.rest("PATCH", "/repos/stranger/jobs/issues/comments/15", "{}"), 0, "sent in stranger/jobs")
		f.expect(f.rest("POST", "/repos/stranger/jobs/pulls/comments/15/reactions", "{}"), 0, "sent in stranger/jobs")
		f.expect(f.rest("DELETE", "/repos/stranger/jobs/issues/comments/16", ""), 0, "refused in stranger/jobs")
		f.expect(f.rest("DELETE", "/repos/stranger/jobs/contents/issues/comments/15", ""), 0, "refused in stranger/jobs")
	})
}

func TestARefusalAsksOnlyForAForksOwnPullRequest(t *testing.T) {
	run(t, "", func(f *fixture) {
		own := f.stranger.AddPullFrom(16, f.repo, "feature").AddThread("a.go", 1, "A finding")
		f.expect(f.mutate(reply, own.ID, "hi"), 0, `gh safe allow stranger/jobs#16\n`)
		f.expect(f.rest("POST", "/repos/stranger/jobs/issues/16/comments", "{}"), 0, `gh safe allow stranger/jobs#16\n`)
		f.expect(f.mutate(reply, f.theirs.ID, "hi"), 0, `gh safe allow stranger/jobs\n`)
	})
}

func TestOriginIsFollowedWhenItIsRenamedDuringARun(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.expect(f.mutate(reply, f.theirs.ID, "hi"), 0, "refused in") // this asks for origin's name
		f.repo.Rename("acme/gadgets")
		time.Sleep(2 * time.Minute)
		f.expect(f.mutate(reply, f.ours.ID, "hi"), 1, "sent in acme/gadgets")
	})
}

func TestAPathMayHaveOriginsOldName(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.repo.Rename("acme/gadgets")
		f.rules.Checkout = origin.New(git.Runner{}, git.Config{{Key: "remote.origin.url", Value: "https://github.com/acme/gadgets"}})
		f.expect(f.rest("POST", "/repos/acme/widgets/pulls/7/requested_reviewers", `{"reviewers": ["reviewer"]}`), 1, "sent in")
	})
}

func TestOnlyAReadIsSentAgainWhenAKeptConnectionBreaks(t *testing.T) {
	run(t, "", func(f *fixture) {
		var bodies []string
		f.upstream = upstreamFunc(func(req *http.Request) (*http.Response, error) {
			body, _ := io.ReadAll(req.Body)
			if bodies = append(bodies, string(body)); len(bodies)%2 == 0 {
				return answer("the second try"), nil
			}
			httptrace.ContextClientTrace(req.Context()).GotConn(httptrace.GotConnInfo{Reused: true})
			return nil, io.ErrUnexpectedEOF
		})
		const query, write = `{"query": "{viewer{login}}"}`, `{"title": "hi"}`
		f.expect(f.rest("POST", "/graphql", query), 0, "the second try")
		f.expect(f.rest("POST", "/repos/acme/widgets/issues", write), 0, "unconfirmed in")
		if !slices.Equal(bodies, []string{query, query, write}) {
			f.Errorf("sent %q", bodies)
		}
	})
}

func TestAnIDIsLookedUpOnceForEachToken(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.mutate(reply, f.ours.ID, "one")
		f.mutate(reply, f.ours.ID, "two")
		if n := len(f.hub.Requests()); n != 3 {
			f.Errorf("two writes took %d requests", n)
		}
		f.token = "another"
		f.expect(f.mutate(reply, f.ours.ID, "three"), 2, "could not be looked up: GitHub answered 401 Bad credentials")
	})
}

func TestALookUpOutlastsAHiccupButNotAnOutage(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: "nodes(", Times: 4})
		f.expect(f.mutate(reply, f.ours.ID, "hi"), 0, "could not be looked up: GitHub answered 502")
		f.expect(f.mutate(reply, f.ours.ID, "hi"), 1, "sent in")
	})
}

func TestReadOnly(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.rules.ReadOnly = true
		f.expect(f.mutate(reply, f.ours.ID, "hi"), 0, "refused in acme/widgets: this command runs under --read-only")
		f.expect(f.rest("POST", "/gists", "{}"), 0, "--read-only")
		f.expect(f.rest("POST", "/graphql", `{"query": "{viewer{login}}"}`), 0, fakehub.Maintainer)
	})
}

func TestAdminNeedsItsGrant(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.expect(f.rest("DELETE", "/repos/acme/widgets", ""), 0, "deleting the repository needs the grant admin")
		f.Setenv(origin.GrantVariable, "admin")
		f.expect(f.rest("DELETE", "/repos/stranger/jobs", ""), 0, "refused in stranger/jobs")
		f.expect(f.rest("DELETE", "/repos/acme/widgets", ""), 0, "GitHub answered 404") // the hub cannot do it
	})
}

func TestASecretGoesNowhere(t *testing.T) {
	run(t, "", func(f *fixture) {
		file := base64.StdEncoding.EncodeToString([]byte("KEY=" + madeUpKey))
		for _, got := range []string{
			f.mutate(reply, f.ours.ID, madeUpKey),
			f.mutate(reply, madeUpKey, "hi"),
			f.mutate(reply, f.ours.ID, "gh auth token says "+fakehub.Token),
			f.rest("POST", "/gists", `{"files": {"a": {"content": "\u006d`+madeUpKey[1:]+`"}}}`),
			f.rest("PUT", "/repos/acme/widgets/contents/.env", `{"content": "`+file+`"}`),
			f.rest("PUT", "/repos/acme/widgets/labels/"+madeUpKey, ""),
		} {
			f.expect(got, 0, "gh safe: refused:", "holds the value of")
			if all := fmt.Sprint(got, f.events, f.hub.Requests()); strings.Contains(all, madeUpKey) || strings.Contains(all, fakehub.Token) {
				f.Errorf("a secret is in: %s", all)
			}
		}
	})
}

func TestAnUploadIsCutBeforeASecret(t *testing.T) {
	run(t, "", func(f *fixture) {
		var arrived []byte
		f.upstream = upstreamFunc(func(req *http.Request) (resp *http.Response, err error) {
			if arrived, err = io.ReadAll(req.Body); err != nil {
				return nil, err
			}
			return answer("{}"), nil
		})
		upload := func(content io.Reader) string {
			return f.do(f.request("POST", "https://uploads.github.com/repos/acme/widgets/releases/1/assets?name=a", content))
		}
		f.expect(upload(iotest.OneByteReader(strings.NewReader("before "+madeUpKey+" after"))), 0, "gh safe: refused: a file in the request holds")
		if strings.Contains(string(arrived), madeUpKey) {
			f.Error("the secret arrived")
		}
		f.expect(upload(strings.NewReader(strings.Repeat("x", request.MaxBody+1))), 0, "sent in acme/widgets")
	})
}

func TestARefusedClientMayFinishItsUpload(t *testing.T) {
	run(t, "", func(f *fixture) {
		file := strings.NewReader("a release asset")
		f.expect(f.do(f.request("POST", "https://uploads.github.com/repos/stranger/jobs/releases/1/assets", file)), 0, "refused in stranger/jobs")
		if file.Len() > 0 {
			f.Error("the client was cut off")
		}
	})
}

// The hub has few types of node, so these are answered from a script. The schema
// test of package locate shows that the queries are right.
func TestOtherTypesOfNode(t *testing.T) {
	for _, c := range []struct{ grants, mutation, typeName, place, want string }{
		{"", "deleteLabel", "Label", `"repository": {"nameWithOwner": "acme/widgets"}`, "sent in acme/widgets"},
		{"", "deleteLabel", "Label", `"repository": {"nameWithOwner": "stranger/jobs"}`, "refused in stranger/jobs"},
		{"", "deleteProjectV2Item", "ProjectV2Item", `"project": {"owner": {"login": "acme"}}`, "sent in acme/*"},
		{"", "deleteProjectV2", "ProjectV2", `"owner": {"login": "stranger"}`, "refused in stranger/*"},
		{"", "createProjectV2", "User", `"login": "stranger"`, "refused in stranger/*"},
		{"", "createIssueType", "Organization", `"login": "acme"`, "gh safe allow 'acme/*'"},
		{"acme/*", "createIssueType", "Organization", `"login": "acme"`, "sent in acme/*"},
		{"", "updateTeamReviewAssignment", "Team", `"organization": {"login": "acme"}`, "refused in acme/*"},
		{"", "updateRepositoryRuleset", "RepositoryRuleset", `"source": {"login": "acme"}`, "refused in acme/*"},
		{"", "updateRepositoryRuleset", "RepositoryRuleset", `"source": {}`, "does not say which repository"},
		{"", "deleteEnvironment", "Environment", `"name": ""`, "does not say which repository"},
		{"", "followUser", "User", `"name": ""`, "sent in :"},
	} {
		run(t, c.grants, func(f *fixture) {
			f.upstream = upstreamFunc(func(req *http.Request) (*http.Response, error) {
				switch query, _ := io.ReadAll(req.Body); {
				case strings.Contains(string(query), "on "+c.typeName+" "):
					return answer(`{"data": {"nodes": [{"__typename": "` + c.typeName + `", ` + c.place + `}]}}`), nil
				case strings.Contains(string(query), "nodes("):
					return answer(`{"data": {"nodes": [{"__typename": "` + c.typeName + `"}]}}`), nil
				}
				return answer(`{"data": {"done": {}}}`), nil
			})
			f.expect(f.mutate(`%s(input: {id: "X"}) { clientMutationId }`, c.mutation), 0, c.want)
		})
	}
}

func TestEveryFaultHasItsOutcomeAndNothingIsSentTwice(t *testing.T) {
	for _, kind := range fakehub.FaultKinds() {
		t.Run(string(kind), func(t *testing.T) {
			run(t, "", func(f *fixture) {
				f.hub.Inject(fakehub.Fault{Kind: kind, Match: "mutation", Wait: time.Second})
				got := f.mutate(reply, f.ours.ID, "hi")
				want := "unconfirmed"
				switch kind {
				case fakehub.Unauthorized, fakehub.SecondaryLimit, fakehub.PrimaryLimit, fakehub.AliasFails, fakehub.TooQuickly:
					want = "failed"
				}
				if len(f.events) != 1 || string(f.events[0].Outcome) != want || len(f.hub.Requests()) != 2 {
					f.Errorf("want %s after one look-up and one write, got %d requests and: %s", want, len(f.hub.Requests()), got)
				}
			})
		})
	}
}

func TestAWriteThatFoundNoConnectionHasFailed(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.upstream = upstreamFunc(func(*http.Request) (*http.Response, error) { return nil, errors.New("no route") })
		f.expect(f.rest("POST", "/repos/acme/widgets/issues", "{}"), 0, "failed in acme/widgets: it was not sent")
	})
}

func TestClosingGivesUpOnAnAnswerThatNeverComes(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.hub.Inject(fakehub.Fault{Kind: fakehub.HangAfter, Match: "mutation"})
		req, got := f.request("POST", "https://api.github.com/graphql", strings.NewReader(mutation(reply, f.ours.ID, "hi"))), make(chan string)
		go func() { got <- f.do(req) }()
		synctest.Wait()
		f.judge.Close(time.Second)
		f.expect(<-got, 1, "unconfirmed in acme/widgets")
	})
}
