package slack

import (
	"bytes"
	"context"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
)

// Upload shares a file. Slack has no ephemeral ones, so the hub sends a private one as a direct message.
func (a *Adapter) Upload(ctx context.Context, upload adapters.Upload) error {
	place, file := upload.Place, upload.File
	switch upload.Audience {
	case adapters.AudiencePrivate:
		return errNoPlace
	case adapters.AudienceDirect:
		dm, err := a.openDM(ctx, upload.User)
		if err != nil {
			return err
		}
		place = adapters.Place{Channel: dm}
	}
	_, err := a.api.UploadFileContext(ctx, slack.UploadFileParameters{
		Filename: file.Name, Title: file.Name, FileSize: len(file.Content), Reader: bytes.NewReader(file.Content),
		Channel: place.Channel, ThreadTimestamp: place.Thread,
	})
	return a.outcome("uploading a file", err)
}
