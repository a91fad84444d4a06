package effect

import (
	"strings"

	"gh-safe/internal/guard/argv"
)

// A scope is the way that a gh command finds what it writes to.
type scope int

const (
	onRepo    scope = iota // -R, GH_REPO or gh's default
	onItem                 // the same, unless an operand is a URL
	onOperand              // the same, unless an operand names a repository
	onSetting              // the same, unless --org or --user is given
	onProject              // a project board of --owner
	onAccount              // the user's own things, and new repositories
)

// A ghWrite is a gh command that changes state on GitHub.
type ghWrite struct {
	name   string
	scope  scope
	unless string      // the switches with which it changes nothing
	flags  argv.Syntax // all that take a value, but for --repo
}

// ghWrites lists gh's commands that write. The tests check it against the installed gh's
// own reference.
var ghWrites = []ghWrite{
	{"agent-task create", onRepo, "", "base,b= custom-agent,a= from-file,F="},
	{"cache delete", onRepo, "", "ref,r="},
	{"codespace create", onAccount, "web", "branch,b= devcontainer-path= display-name,d= idle-timeout= location,l= machine,m= retention-period= web,w"},
	{"codespace delete", onAccount, "", "codespace,c= days= org,o= repo-owner= user,u="},
	{"codespace edit", onAccount, "", "codespace,c= display-name,d= machine,m= repo-owner="},
	{"codespace ports visibility", onAccount, "", ""},
	{"codespace rebuild", onAccount, "", "codespace,c= repo-owner="},
	{"codespace stop", onAccount, "", "codespace,c= org,o= repo-owner= user,u="},
	{"discussion comment", onItem, "", "body,b= body-file,F="},
	{"discussion create", onRepo, "", "body,b= body-file,F= category,c= label,l= title,t="},
	{"discussion edit", onItem, "", "add-label= body,b= body-file,F= category,c= remove-label= title,t="},
	{"gist create", onAccount, "", "desc,d= filename,f="},
	{"gist delete", onAccount, "", ""},
	{"gist edit", onAccount, "", "add,a= desc,d= filename,f= remove,r="},
	{"gist rename", onAccount, "", ""},
	{"gpg-key add", onAccount, "", "title,t="},
	{"gpg-key delete", onAccount, "", ""},
	{"issue close", onItem, "", "comment,c= duplicate-of= reason,r="},
	{"issue comment", onItem, "web", "attach= body,b= body-file,F= web,w"},
	{"issue create", onRepo, "web", "assignee,a= attach= blocked-by= blocking= body,b= body-file,F= label,l= milestone,m= parent= project,p= recover= template,T= title,t= type= web,w"},
	{"issue delete", onItem, "", ""},
	{"issue develop", onItem, "list", "base,b= branch-repo= list,l name,n= worktree="},
	{"issue edit", onItem, "", "add-assignee= add-blocked-by= add-blocking= add-label= add-project= add-sub-issue= attach= body,b= body-file,F= milestone,m= parent= remove-assignee= remove-blocked-by= remove-blocking= remove-label= remove-project= remove-sub-issue= title,t= type="},
	{"issue lock", onItem, "", "reason,r="},
	{"issue pin", onItem, "", ""},
	{"issue reopen", onItem, "", "comment,c="},
	{"issue transfer", onItem, "", ""},
	{"issue unlock", onItem, "", ""},
	{"issue unpin", onItem, "", ""},
	{"label clone", onRepo, "", ""},
	{"label create", onRepo, "", "color,c= description,d="},
	{"label delete", onRepo, "", ""},
	{"label edit", onRepo, "", "color,c= description,d= name,n="},
	{"pr close", onItem, "", "comment,c="},
	{"pr comment", onItem, "web", "attach= body,b= body-file,F= web,w"},
	{"pr create", onRepo, "dry-run web", "assignee,a= attach= base,B= body,b= body-file,F= head,H= label,l= milestone,m= project,p= recover= reviewer,r= template,T= title,t= web,w"},
	{"pr edit", onItem, "", "add-assignee= add-label= add-project= add-reviewer= attach= base,B= body,b= body-file,F= milestone,m= remove-assignee= remove-label= remove-project= remove-reviewer= title,t="},
	{"pr lock", onItem, "", "reason,r="},
	{"pr merge", onItem, "", "author-email,A= body,b= body-file,F= match-head-commit= subject,t="},
	{"pr ready", onItem, "", ""},
	{"pr reopen", onItem, "", "comment,c="},
	{"pr revert", onItem, "", "body,b= body-file,F= title,t="},
	{"pr review", onItem, "", "body,b= body-file,F="},
	{"pr unlock", onItem, "", ""},
	{"pr update-branch", onItem, "", ""},
	{"project close", onProject, "", "format= jq,q= owner= template,t="},
	{"project copy", onProject, "", "format= jq,q= source-owner= target-owner= template,t= title="},
	{"project create", onProject, "", "format= jq,q= owner= template,t= title="},
	{"project delete", onProject, "", "format= jq,q= owner= template,t="},
	{"project edit", onProject, "", "description,d= format= jq,q= owner= readme= template,t= title= visibility="},
	{"project field-create", onProject, "", "data-type= format= jq,q= name= owner= single-select-options= template,t="},
	{"project field-delete", onProject, "", "format= id= jq,q= template,t="},
	{"project item-add", onProject, "", "format= jq,q= owner= template,t= url="},
	{"project item-archive", onProject, "", "format= id= jq,q= owner= template,t="},
	{"project item-create", onProject, "", "body= format= jq,q= owner= template,t= title="},
	{"project item-delete", onProject, "", "format= id= jq,q= owner= template,t="},
	{"project item-edit", onProject, "", "body= date= field= field-id= format= id= iteration-id= jq,q= number= owner= project-id= single-select-option-id= template,t= text= title= url= value="},
	{"project link", onProject, "", "owner= team,T="},
	{"project mark-template", onProject, "", "format= jq,q= owner= template,t="},
	{"project unlink", onProject, "", "owner= team,T="},
	{"release create", onRepo, "", "discussion-category= notes,n= notes-file,F= notes-start-tag= target= title,t="},
	{"release delete", onRepo, "", ""},
	{"release delete-asset", onRepo, "", ""},
	{"release edit", onRepo, "", "discussion-category= notes,n= notes-file,F= tag= target= title,t="},
	{"release upload", onRepo, "", ""},
	{"repo archive", onOperand, "", ""},
	{"repo autolink create", onRepo, "", ""},
	{"repo autolink delete", onRepo, "", ""},
	{"repo create", onAccount, "", "clone,c description,d= gitignore,g= homepage,h= license,l= remote,r= source,s= team,t= template,p="},
	{"repo delete", onOperand, "", ""},
	{"repo deploy-key add", onRepo, "", "title,t="},
	{"repo deploy-key delete", onRepo, "", ""},
	{"repo edit", onOperand, "", "add-topic= default-branch= description,d= homepage,h= remove-topic= squash-merge-commit-message= visibility="},
	{"repo fork", onAccount, "", "fork-name= org= remote-name="},
	{"repo rename", onRepo, "", ""},
	{"repo sync", onOperand, "", "branch,b= source,s="},
	{"repo unarchive", onOperand, "", ""},
	{"run cancel", onRepo, "", ""},
	{"run delete", onRepo, "", ""},
	{"run rerun", onRepo, "", "job,j="},
	{"secret delete", onSetting, "", "app,a= env,e= org,o= user,u"},
	{"secret set", onSetting, "no-store", "app,a= body,b= env,e= env-file,f= org,o= repos,r= user,u visibility,v="},
	{"skill publish", onRepo, "dry-run fix", "tag="},
	{"ssh-key add", onAccount, "", "title,t= type="},
	{"ssh-key delete", onAccount, "", ""},
	{"variable delete", onSetting, "", "env,e= org,o="},
	{"variable set", onSetting, "", "body,b= env,e= env-file,f= org,o= repos,r= visibility,v="},
	{"workflow disable", onRepo, "", ""},
	{"workflow enable", onRepo, "", ""},
	{"workflow run", onRepo, "", "field,F= raw-field,f= ref,r="},
}

const apiFlags argv.Syntax = "cache= field,F= header,H= hostname= include,i input= jq,q= method,X= preview,p= raw-field,f= template,t="

// canonical resolves gh's built-in alias in the last word of a command's name.
func canonical(name string) string {
	switch name {
	case "agent", "agents", "agent-tasks":
		return "agent-task"
	case "cs":
		return "codespace"
	case "ext", "extensions":
		return "extension"
	case "skills":
		return "skill"
	case "extension uninstall":
		return "extension remove"
	case "pr co":
		return "pr checkout"
	case "gist new", "issue new", "pr new", "release new", "repo new", "repo autolink new":
		return strings.TrimSuffix(name, "new") + "create"
	case "secret remove", "variable remove":
		return strings.TrimSuffix(name, "remove") + "delete"
	}
	return name
}
