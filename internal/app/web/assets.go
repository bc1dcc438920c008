package web

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
)

//go:embed assets
var shared embed.FS

// The system's own table differs between machines, and a browser refuses a module of the wrong type.
var contentTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

// Assets serves the path value "name" from the directory assets of own, or from the shared ones.
func Assets(own fs.FS) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := "assets/" + r.PathValue("name")
		data, err := fs.ReadFile(own, name)
		if err != nil {
			data, err = shared.ReadFile(name)
		}
		kind := contentTypes[path.Ext(name)]
		if err != nil || kind == "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", kind)
		_, _ = w.Write(data) // The browser has gone.
	}
}
