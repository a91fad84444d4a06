package effect

import (
	"strings"
	"sync"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
)

const curlFlags argv.Syntax = "request,X= url= data,d= data-ascii= data-binary= data-raw= data-urlencode= json= form,F= form-string= " +
	"upload-file,T= get,G head,I output,o= header,H= user,u= user-agent,A= referer,e= cookie,b= cookie-jar,c= dump-header,D= " +
	"write-out,w= proxy,x= max-time,m= config,K= connect-timeout= retry= retry-delay= retry-max-time= oauth2-bearer= cacert= " +
	"cert,E= key= resolve= stderr= url-query= range,r= help,h"

// curl follows each transfer. After --next, the options start afresh.
func (a *Analysis) curl(c *shell.Command) {
	start := 0
	for i, arg := range c.Args {
		if arg == "--next" || arg == "-:" {
			a.transfer(c, curlFlags.Parse(c.Args[start:i]))
			start = i + 1
		}
	}
	a.transfer(c, curlFlags.Parse(c.Args[start:]))
}

func (a *Analysis) transfer(c *shell.Command, line argv.Line) {
	r := request{Write: Write{Command: "curl", Run: c}, method: line.Value("request")}
	switch {
	case line.Has("help"):
		return
	case r.method != "" || line.Has("get", "head"):
	case line.Has("upload-file"):
		r.method = "PUT"
	case line.Has("data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json", "form", "form-string"):
		r.method = "POST"
	}
	if shell.IsNull(line.Value("output")) || line.Has("out-null") {
		r.Silencer = "-o /dev/null"
	} else if shell.IsNull(line.Value("stderr")) {
		r.Silencer = "--stderr /dev/null"
	}
	r.fields = sync.OnceValue(func() []field { return curlFields(c, line) })
	for _, address := range append(line.Values("url"), line.Operands...) {
		if r.locate(address) {
			a.request(r)
		}
	}
}

func curlFields(c *shell.Command, line argv.Line) (fields []field) {
	for _, flag := range line.Flags {
		if !strings.HasPrefix(flag.Name, "data") && !strings.HasPrefix(flag.Name, "form") && flag.Name != "json" {
			continue
		}
		content := flag.Value
		if file, ok := strings.CutPrefix(content, "@"); ok && flag.Name != "data-raw" {
			content = c.Read(file)
		}
		found := jsonFields(content)
		if len(found) == 0 {
			found = []field{{keys: []string{"--" + flag.Name}, value: content}}
		}
		fields = append(fields, found...)
	}
	return fields
}
