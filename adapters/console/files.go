package console

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

func (c *console) save(file *core.File) {
	if path, err := writeNew(c.options.Directory, file); err != nil {
		c.out.say(alarm, messages.FileNotSaved(err.Error()))
	} else {
		c.out.say(plain, messages.FileSaved(path))
	}
}

// writeNew numbers the name until no file has it, and returns the whole path. Only its owner can read the file.
func writeNew(directory string, file *core.File) (string, error) {
	first, err := filepath.Abs(filepath.Join(directory, filepath.Base(file.Name)))
	if err != nil {
		return "", err
	}
	extension := filepath.Ext(first)
	for path, number := first, 2; ; number++ {
		out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			path = strings.TrimSuffix(first, extension) + "-" + strconv.Itoa(number) + extension
			continue
		} else if err != nil {
			return "", err
		}
		_, err = out.Write(file.Content)
		if err = errors.Join(err, out.Close()); err != nil {
			_ = os.Remove(path) // Half a list could pass for all of it.
		}
		return path, err
	}
}
