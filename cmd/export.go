package cmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/jq"
	"github.com/cli/go-gh/v2/pkg/jsonpretty"
	"github.com/cli/go-gh/v2/pkg/template"
	"github.com/itchyny/gojq"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gh-safe/internal/exit"
	"gh-safe/internal/ui"
)

// An exporter prints values of the struct type T for --json, --jq and
// --template. The fields on offer are T's JSON names.
type exporter[T any] struct {
	fields       []string
	jq, template string
}

// addFlags adds the three flags, and checks them before the command runs: a
// typing mistake must not cost the receipt of a write.
func (e *exporter[T]) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&e.fields, "json", nil, "Output JSON with the given `fields`")
	flags.StringVarP(&e.jq, "jq", "q", "", "Filter JSON output with a jq `expression`")
	flags.StringVarP(&e.template, "template", "t", "", "Format JSON output with a Go `template`")
	cmd.MarkFlagsMutuallyExclusive("jq", "template")
	cmd.Long += "\n\nJSON fields: " + strings.Join(e.available(), ", ")
	cmd.PreRunE = func(*cobra.Command, []string) error { return e.check() }
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok && missing.GetFlag().Name == "json" {
			return e.fieldError("--json needs one or more fields")
		}
		return usageError(cmd, err)
	})
}

func (*exporter[T]) available() []string {
	var names []string
	for field := range reflect.TypeFor[T]().Fields() {
		if name := jsonName(field); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func (e *exporter[T]) fieldError(problem string) error {
	return exit.Failed.Errorf("%s", problem).Hint("choose from: --json %s", strings.Join(e.available(), ","))
}

func (e *exporter[T]) check() error {
	for _, field := range e.fields {
		if !slices.Contains(e.available(), field) {
			return e.fieldError(fmt.Sprintf("unknown JSON field %q", field))
		}
	}
	var err error
	switch {
	case e.jq+e.template != "" && !e.wanted():
		return e.fieldError("--jq and --template need --json")
	case e.jq != "":
		var query *gojq.Query
		if query, err = gojq.Parse(e.jq); err == nil {
			_, err = gojq.Compile(query)
		}
	case e.template != "":
		err = template.New(io.Discard, 0, false).Parse(e.template)
	}
	if err != nil {
		return exit.Failed.Errorf("cannot use the output format: %w", err).Hint("see: gh help formatting")
	}
	return nil
}

func (e *exporter[T]) wanted() bool { return len(e.fields) > 0 }

// printAll prints an array.
func (e *exporter[T]) printAll(s *ui.IO, values []T) error {
	choose := e.chooser()
	rows := make([]any, len(values))
	for i, value := range values {
		rows[i] = choose(value)
	}
	data, err := marshal(rows)
	if err != nil {
		return err
	}
	return e.format(s, data)
}

// printOne prints an object.
func (e *exporter[T]) printOne(s *ui.IO, value T) error {
	data, err := marshal(e.chooser()(value))
	if err != nil {
		return err
	}
	return e.format(s, data)
}

// chooser returns a function that copies the chosen fields of a value into a
// struct that has only those, in the order of their names.
func (e *exporter[T]) chooser() func(T) any {
	chosen := slices.DeleteFunc(slices.Collect(reflect.TypeFor[T]().Fields()), func(field reflect.StructField) bool {
		return !slices.Contains(e.fields, jsonName(field))
	})
	slices.SortFunc(chosen, func(a, b reflect.StructField) int { return strings.Compare(jsonName(a), jsonName(b)) })
	narrow := reflect.StructOf(chosen)
	return func(value T) any {
		from, to := reflect.ValueOf(value), reflect.New(narrow)
		for i, field := range chosen {
			to.Elem().Field(i).Set(from.FieldByIndex(field.Index))
		}
		return to.Interface()
	}
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func (e *exporter[T]) format(s *ui.IO, data []byte) error {
	r := bytes.NewReader(data)
	switch {
	case e.jq != "" && s.Terminal:
		return jq.EvaluateFormatted(r, s.Out, e.jq, "  ", s.Color)
	case e.jq != "":
		return jq.Evaluate(r, s.Out, e.jq)
	case e.template != "":
		t := template.New(s.Out, s.Width, s.Color)
		if err := t.Parse(e.template); err != nil {
			return err
		}
		return errors.Join(t.Execute(r), t.Flush())
	case s.Terminal:
		return jsonpretty.Format(s.Out, r, "  ", s.Color)
	}
	_, err := s.Out.Write(data)
	return err
}

// marshal leaves <, > and & readable, as gh does, and ends with a newline.
func marshal[T any](value T) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return b.Bytes(), err
}
