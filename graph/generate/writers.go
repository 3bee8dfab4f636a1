package main

import (
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/codegen/templates"
)

//go:embed writers.gotpl
var writersTemplate string

// writers is the gqlgen plugin that generates a direct writer for every type, from gqlgen's own bindings.
// Package direct says what those are for.
type writers struct{}

func (writers) Name() string { return "writers" }

// A model is what the template ranges over.
type model struct {
	Objects    []*codegen.Object // but for those of introspection, which stay with gqlgen
	Interfaces map[string]*codegen.Interface
	Types      map[string]*config.TypeReference // of the fields, by the name of their writer
}

func (writers) GenerateCode(data *codegen.Data) error {
	m := &model{Interfaces: data.Interfaces, Types: map[string]*config.TypeReference{}}
	for _, object := range data.Objects {
		if isIntrospection(object.Name) || object.Stream {
			continue
		}
		m.Objects = append(m.Objects, object)
		for _, field := range object.Fields {
			if err := m.addField(field); err != nil {
				return fmt.Errorf("field %s.%s: %w", object.Name, field.Name, err)
			}
		}
	}
	return templates.Render(templates.Options{
		PackageName:     data.Config.Exec.Package,
		Filename:        filepath.Join(data.Config.Exec.Dir(), "writers.generated.go"),
		Template:        writersTemplate,
		Data:            m,
		Funcs:           template.FuncMap{"writerOf": writerOf, "isIntrospection": isIntrospection, "shortLeaf": shortLeaf},
		GeneratedHeader: true,
		Packages:        data.Config.Packages,
	})
}

// addField refuses the kinds of binding that the template has no case for, so that no field is ever left out in silence.
func (m *model) addField(field *codegen.Field) error {
	if isIntrospection(field.Name) {
		return nil
	}
	if field.IsMap() || field.VOkFunc || field.HasHaser || field.IsBatch() || field.HasDirectives() {
		return errUnknownBinding
	}
	for of := field.TypeReference; ; of = of.Elem() {
		if of.IsMarshaler || of.IsContext || of.HasEnumValues() || of.IsPtrToSlice() || of.IsPtrToIntf() || of.IsPtrToPtr() {
			return errUnknownBinding
		}
		m.Types[writerOf(of)] = of
		if !of.IsSlice() {
			return nil
		}
	}
}

var errUnknownBinding = errors.New("its binding is of a kind that writers.gotpl has no case for; add one")

func isIntrospection(name string) bool { return strings.HasPrefix(name, "__") }

func writerOf(of *config.TypeReference) string {
	return "write" + strings.TrimPrefix(of.MarshalFunc(), "marshal")
}

// shortLeaf returns the method of direct.Output that writes a scalar or an enum without allocating, if there is one.
func shortLeaf(of *config.TypeReference) string {
	methods := map[string]string{"MarshalString": "Text", "MarshalID": "Text", "MarshalBoolean": "Boolean", "MarshalInt": "Int"}
	return methods[of.Marshaler.Name()]
}
