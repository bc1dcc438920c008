// Package compat holds the two promises: what was written against a release keeps
// working, and what was stored with a release still opens.
package compat

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new names to testdata/api.txt; it never removes one")

func TestExportedAPIOnlyGrows(t *testing.T) {
	t.Parallel()
	const listing = "testdata/api.txt"
	promised := strings.FieldsFunc(read(t, listing), func(r rune) bool { return r == '\n' })
	exported := exportedAPI(t)
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("promised, but gone or changed: %s", line)
		}
	}
	added := slices.DeleteFunc(exported, func(line string) bool { return slices.Contains(promised, line) })
	if *update {
		all := slices.Sorted(slices.Values(append(promised, added...)))
		check(t, os.WriteFile(listing, []byte(strings.Join(all, "\n")+"\n"), 0o600))
	} else if len(added) > 0 {
		t.Errorf("these would be promised for good; unexport them, or run `go test ./compat -update`:\n%s", strings.Join(added, "\n"))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func exportedAPI(t *testing.T) (lines []string) {
	check(t, fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch name := entry.Name(); {
		case entry.IsDir() && slices.Contains([]string{"internal", "cmd", "examples", "testdata", ".git"}, name):
			return fs.SkipDir
		case err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join("..", path), nil, 0)
		if err != nil {
			return err
		}
		for _, line := range describe(file) {
			lines = append(lines, filepath.ToSlash(filepath.Dir(path))+": "+line)
		}
		return nil
	}))
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func describe(file *ast.File) (lines []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			receiver := typeList(node.Recv)
			if node.Name.IsExported() && (receiver == "" || ast.IsExported(strings.TrimPrefix(receiver, "*"))) {
				lines = append(lines, strings.Replace(fmt.Sprintf("func (%s) %s%s", receiver, node.Name, signature(node.Type)), "func () ", "func ", 1))
			}
			return false
		case *ast.TypeSpec:
			if node.Name.IsExported() {
				lines = append(lines, describeType(node)...)
			}
		case *ast.ValueSpec:
			lines = append(lines, describeValues(node)...)
			return false
		}
		return true
	})
	return lines
}

// describeType gives a struct a line for each field, since it may grow, and an interface one line, since it may not.
func describeType(spec *ast.TypeSpec) []string {
	name := "type " + spec.Name.Name
	switch shape := spec.Type.(type) {
	case *ast.StructType:
		lines := []string{name + " struct"}
		for _, field := range shape.Fields.List {
			for _, fieldName := range field.Names {
				if fieldName.IsExported() {
					lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s, field %s %s %s", name, fieldName, typeOf(field.Type), literal(field.Tag))))
				}
			}
		}
		return lines
	case *ast.InterfaceType:
		var methods []string
		for _, method := range shape.Methods.List {
			methods = append(methods, strings.Trim(fmt.Sprint(method.Names), "[]")+strings.TrimPrefix(typeOf(method.Type), "func"))
		}
		return []string{name + " interface { " + strings.Join(slices.Sorted(slices.Values(methods)), "; ") + " }"}
	}
	return []string{name + " " + typeOf(spec.Type)}
}

func describeValues(spec *ast.ValueSpec) (lines []string) {
	for i, name := range spec.Names {
		if !name.IsExported() {
			continue
		}
		line := "value " + name.Name
		if spec.Type != nil {
			line += " " + typeOf(spec.Type)
		}
		if i < len(spec.Values) {
			if value, ok := spec.Values[i].(*ast.BasicLit); ok {
				line += " = " + value.Value
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func literal(value *ast.BasicLit) string {
	if value == nil {
		return ""
	}
	return value.Value
}

func typeOf(expression ast.Expr) string {
	if function, ok := expression.(*ast.FuncType); ok {
		return "func" + signature(function)
	}
	return types.ExprString(expression)
}

// signature leaves out the parameters' names, which no caller depends on.
func signature(function *ast.FuncType) string {
	return strings.TrimSuffix("("+typeList(function.Params)+") ("+typeList(function.Results)+")", " ()")
}

func typeList(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var list []string
	for _, field := range fields.List {
		list = append(list, slices.Repeat([]string{typeOf(field.Type)}, max(1, len(field.Names)))...)
	}
	return strings.Join(list, ", ")
}
