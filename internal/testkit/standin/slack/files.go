package slackstandin

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
)

// File is one that the app has shared.
type File struct {
	Name    string
	Content []byte
}

// upload is a file on its way: announced, then sent, then shared once.
type upload struct {
	File
	length int
}

func (s *Server) beginUpload(args node) (node, error) {
	length, _ := strconv.Atoi(args.str("length"))
	if length <= 0 || args.str("filename") == "" {
		return nil, s.refuse("invalid_arguments", "an upload needs a filename and a length")
	}
	id := s.newID("F")
	s.uploads[id] = &upload{File{Name: args.str("filename")}, length}
	return node{"file_id": id, "upload_url": s.http.URL + "/upload/" + id}, nil
}

// serveUpload takes the bytes alone, or as a form's file.
func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	var body io.Reader = r.Body
	if form, err := r.MultipartReader(); err == nil {
		if part, err := form.NextPart(); err == nil {
			body = part
		}
	}
	content, err := io.ReadAll(body)
	s.mu.Lock()
	defer s.mu.Unlock()
	file := s.uploads[r.PathValue("file")]
	if err != nil || file == nil || len(content) != file.length {
		s.violate("an upload of %d bytes is not one that was announced", len(content))
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	file.Content = content
	_, _ = io.WriteString(w, "OK - "+strconv.Itoa(len(content)))
}

func (s *Server) completeUpload(args node) (node, error) {
	var files []struct{ ID string }
	if err := json.Unmarshal([]byte(args.str("files")), &files); err != nil || len(files) != 1 {
		return nil, s.refuse("invalid_arguments", "the stand-in shares one file at a time")
	}
	file := cmp.Or(s.uploads[files[0].ID], &upload{})
	if delete(s.uploads, files[0].ID); file.Content == nil {
		return nil, s.refuse("file_not_found", "a file that was not sent, or is shared already")
	}
	channel, err := s.joined(args.str("channel_id"))
	if err != nil {
		return nil, err
	}
	s.store(&Message{Channel: channel.ID, Thread: args.str("thread_ts"), User: BotUser, File: &file.File})
	return node{"files": []node{{"id": files[0].ID, "title": file.Name}}}, nil
}
