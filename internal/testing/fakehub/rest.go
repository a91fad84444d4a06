package fakehub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

type restUser struct {
	Login string `json:"login"`
}

type restTeam struct {
	Slug string `json:"slug"`
}

func (c *call) rest(method, path string, body []byte) *response {
	if r := c.jobLog(method, path); r != nil {
		return r
	}
	// repos/OWNER/NAME/COLLECTION/KEY/RESOURCE
	parts := strings.Split(strings.TrimPrefix(strings.TrimPrefix(path, "/api/v3"), "/"), "/")
	if len(parts) == 5 && parts[0] == "repos" && parts[3] == "git" && method == http.MethodPost {
		return c.restCreateObject(c.repo(parts[1]+"/"+parts[2]), parts[4], body)
	}
	if len(parts) == 7 && parts[6] == mergeUUID {
		parts = append(parts[:5], parts[5]+"/UUID")
	}
	if len(parts) != 6 || parts[0] != "repos" {
		return restNotFound()
	}
	repo := c.repo(parts[1] + "/" + parts[2])
	if repo == nil {
		return restNotFound()
	}
	route := method + " " + parts[3] + " " + parts[5]
	if route == "GET collaborators permission" {
		return restPermission(repo, parts[4])
	}
	number, _ := strconv.Atoi(parts[4])
	issue := repo.issues[number]
	if issue == nil || issue.pull == nil {
		return restNotFound()
	}
	switch route {
	case "GET pulls files":
		return c.restFiles(issue.pull)
	case "PUT pulls merge-async":
		return c.restMergeAsync(issue.pull, body)
	case "GET pulls merge-async/UUID":
		return c.restMergeResult(issue.pull)
	case "POST pulls requested_reviewers":
		return c.restRequestReviews(issue.pull, body)
	}
	return restNotFound()
}

func restPermission(repo *Repo, login string) *response {
	if login == Ghost {
		return restError(http.StatusNotFound, login+" is not a user")
	}
	role := cmp.Or(repo.roles[strings.ToLower(login)], "read")
	permission := role
	switch role {
	case "maintain":
		permission = "write"
	case "triage":
		permission = "read"
	}
	return jsonResponse(http.StatusOK, struct {
		Permission string   `json:"permission"`
		Role       string   `json:"role_name"`
		User       restUser `json:"user"`
	}{permission, role, restUser{login}})
}

func (c *call) restRequestReviews(p *Pull, body []byte) *response {
	var input struct {
		Reviewers []string `json:"reviewers"`
		Teams     []string `json:"team_reviewers"`
	}
	if err := json.Unmarshal(body, &input); err != nil {
		return restError(http.StatusBadRequest, "Problems parsing JSON")
	}
	if err := c.permit(OpRequestReview, p.repo); err != nil {
		return restError(http.StatusForbidden, err.Error())
	}
	logins := input.Reviewers
	for _, slug := range input.Teams {
		logins = append(logins, p.repo.owner()+"/"+slug)
	}
	if err := c.requestReviews(p, logins); err != nil {
		return restError(http.StatusUnprocessableEntity, err.Error())
	}

	users, teams := []restUser{}, []restTeam{}
	for _, request := range p.requests {
		switch _, slug, isTeam := strings.Cut(request.Author, "/"); {
		case request.settled:
		case isTeam:
			teams = append(teams, restTeam{slug})
		default:
			users = append(users, restUser{request.Author})
		}
	}
	return jsonResponse(http.StatusCreated, struct {
		NodeID string     `json:"node_id"`
		Number int        `json:"number"`
		URL    string     `json:"html_url"`
		Users  []restUser `json:"requested_reviewers"`
		Teams  []restTeam `json:"requested_teams"`
	}{p.ID, p.Number, p.url(), users, teams})
}

func restNotFound() *response { return restError(http.StatusNotFound, "Not Found") }

func restError(status int, message string) *response {
	return jsonResponse(status, struct {
		Message string `json:"message"`
		Status  int    `json:"status,string"`
	}{message, status})
}
