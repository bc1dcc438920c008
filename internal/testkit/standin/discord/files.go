package discordstandin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
)

// File is a message's attachment.
type File struct {
	Name    string
	Content []byte
}

// readCall takes a form apart into its JSON and its one file.
func readCall(r *http.Request, body []byte) (call, error) {
	kind, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind != "multipart/form-data" {
		return call{Request: r, body: body}, nil
	}
	c, form := call{Request: r}, multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			return c, nil
		} else if err != nil {
			return c, err
		}
		content, err := io.ReadAll(part)
		switch {
		case err != nil:
			return c, err
		case part.FormName() == "payload_json":
			c.body = content
		case part.FormName() == "files[0]" && part.FileName() != "":
			c.file = &File{part.FileName(), content}
		default:
			return c, fmt.Errorf("the form has a part %q", part.FormName())
		}
	}
}
