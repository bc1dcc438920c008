package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// readAtMost reads one byte more than limit, so that the caller can tell a file that is too large.
func readAtMost(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)+1))
}

// reason is why a file could not be read, without repeating its name.
func reason(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// realPath identifies a file however it was named.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

// loader reads a configuration's files.
type loader struct {
	*compiler
	folder string
	seen   map[string]bool
	bytes  int
	files  []fields
	// incomplete means that a file is unread, so that what it declares would seem to be missing.
	incomplete bool
}

// load returns the top level of each file, the main one first, or nil if one could not be read.
func (c *compiler) load(name string, data []byte) []fields {
	l := loader{compiler: c, folder: filepath.Dir(name), seen: map[string]bool{realPath(name): true}}
	l.add(name, data)
	if l.incomplete {
		return nil
	}
	return l.files
}

func (l *loader) add(name string, data []byte) {
	if l.bytes += len(data); l.bytes > maxBytes {
		l.stop((&source{name: name}).start(), "the configuration is larger than %d MB", maxBytes>>20)
	}
	root := l.parse(name, data)
	if !root.is(kindMapping) {
		l.pairs(root, "a configuration")
		l.incomplete = true
		return
	}
	top := l.fields(root, topSection)
	l.files = append(l.files, top)
	for _, pattern := range top.list("include") {
		for _, path := range l.matches(pattern) {
			l.include(pattern, path)
		}
	}
}

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func (l *loader) matches(pattern *node) []string {
	if l.options.Restrict != nil && !isInside(l.folder, beside(pattern)) {
		l.refuse(pattern, "a restricted configuration can include only files in its own folder")
		return nil
	}
	glob := pattern.text
	if !filepath.IsAbs(glob) {
		glob = filepath.Join(globEscaper.Replace(filepath.Dir(pattern.file.name)), glob)
	}
	if strings.ContainsAny(pattern.text, "*?[") {
		l.spend(pattern, perWildcard)
	}
	paths, err := filepath.Glob(glob)
	l.spend(pattern, perFile.times(len(paths)+1))
	if err != nil || strings.Contains(pattern.text, "**") {
		l.refuse(pattern, "%q is not a valid pattern; it can hold *, ? and […], and ** is not supported", pattern.text)
		return nil
	}
	var files []string
	for _, path := range paths {
		// As in a shell, * passes over the hidden files that editors leave behind.
		hidden := strings.HasPrefix(filepath.Base(path), ".") && !strings.HasPrefix(filepath.Base(glob), ".")
		if info, err := os.Stat(path); !hidden && (err != nil || info.Mode().IsRegular()) {
			files = append(files, path)
		}
	}
	if len(files) == 0 {
		l.warn(pattern.position, "no file matches %q", pattern.text)
	}
	return files
}

func (l *loader) include(pattern *node, path string) {
	resolved := realPath(path)
	if l.seen[resolved] {
		return
	}
	l.seen[resolved] = true
	if l.options.Restrict != nil && !isInside(realPath(l.folder), resolved) {
		l.refuse(pattern, "%s leads out of the folder of this restricted configuration", path)
		return
	}
	data, err := readAtMost(resolved, maxBytes-l.bytes)
	if err != nil {
		l.refuse(pattern, "cannot read %s: %v", path, reason(err))
		return
	}
	l.add(path, data)
}

func (l *loader) refuse(pattern *node, format string, args ...any) {
	l.fail(pattern.position, format, args...)
	l.incomplete = true
}

// beside resolves a path against the folder of the file in which it is written.
func beside(path *node) string {
	if filepath.IsAbs(path.text) {
		return path.text
	}
	return filepath.Join(filepath.Dir(path.file.name), path.text)
}

func isInside(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
