package playground

import (
	"embed"
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/app/web"
)

//go:embed index.html assets
var files embed.FS

// longPoll is the longest that a request for news is held.
const longPoll = 25 * time.Second

// site is the page and the calls that it makes.
type site struct {
	token     string
	setting   *setting
	room      *room
	platforms map[string]*platform
	// engine takes hooks' events, which come from no platform.
	engine *core.Engine
}

func newSite(setting *setting) *site {
	s := &site{token: newID(), setting: setting, room: newRoom(), platforms: map[string]*platform{}}
	for _, p := range setting.People {
		s.platforms[p.Platform] = &platform{name: p.Platform, setting: setting, room: s.room, listening: make(chan struct{})}
	}
	return s
}

func (s *site) handler() http.Handler {
	mux, root := http.NewServeMux(), "/"+s.token+"/"
	mux.HandleFunc("GET "+root+"{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "index.html") })
	mux.Handle("GET "+root+"assets/{name}", web.Assets(files))
	mux.HandleFunc("GET "+root+"api/setting", func(w http.ResponseWriter, _ *http.Request) { answer(w, s.setting) })
	mux.HandleFunc("GET "+root+"api/messages", s.serveMessages)
	mux.HandleFunc("GET "+root+"api/trace/{act}", func(w http.ResponseWriter, r *http.Request) { answer(w, s.room.story(r.PathValue("act"))) })
	mux.HandleFunc("GET "+root+"api/file/{message}", s.serveFile)
	mux.HandleFunc("POST "+root+"api/act", s.serveAct)
	return web.Guard(nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); !web.SameToken(token, s.token) {
			http.Error(w, "Open the whole address that the terminal printed. It changes with each start.", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

// serveMessages waits while the version that the page has is still current.
func (s *site) serveMessages(w http.ResponseWriter, r *http.Request) {
	viewer, known := s.setting.person(r.FormValue("as"))
	if !known {
		http.Error(w, "There is no such person.", http.StatusNotFound)
		return
	}
	seen, changed := s.room.view(viewer)
	if r.FormValue("after") == strconv.Itoa(seen.Version) {
		select {
		case <-changed:
			seen, _ = s.room.view(viewer)
		case <-time.After(longPoll):
		case <-r.Context().Done():
		}
	}
	answer(w, seen)
}

func (s *site) serveFile(w http.ResponseWriter, r *http.Request) {
	viewer, _ := s.setting.person(r.FormValue("as"))
	m, _ := s.room.find(r.PathValue("message"), viewer)
	if m.file == nil {
		http.Error(w, "There is no such file.", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", m.file.MediaType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": m.File}))
	_, _ = w.Write(m.file.Content) // The browser has gone.
}

func answer(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // The browser has gone.
}
