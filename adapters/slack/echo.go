package slack

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// withoutEchoes takes the copy of the message out of Slack's answer to a post or an update.
// Nothing here reads it, and the library would parse it block by block.
type withoutEchoes struct{ *http.Client }

func (c withoutEchoes) Do(request *http.Request) (*http.Response, error) {
	response, err := c.Client.Do(request)
	if err != nil || !strings.Contains(request.URL.Path, "/chat.") {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var answer map[string]json.RawMessage
	if json.Unmarshal(body, &answer) == nil {
		delete(answer, "message")
		body, _ = json.Marshal(answer) // It was just decoded.
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
