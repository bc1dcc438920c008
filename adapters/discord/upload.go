package discord

import (
	"bytes"
	"cmp"
	"context"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
)

// attached is a message that holds one file and nothing else.
type attached struct {
	file  core.File
	flags discordgo.MessageFlags
}

func (a attached) encode() (payload []byte, mediaType string, err error) {
	type attachment struct {
		ID   string `json:"id"`
		Name string `json:"filename"`
	}
	message := struct {
		Attachments     []attachment           `json:"attachments"`
		Flags           discordgo.MessageFlags `json:"flags"`
		AllowedMentions allowed                `json:"allowed_mentions"`
	}{Attachments: []attachment{{"0", a.file.Name}}, Flags: a.flags}
	mediaType, payload, err = discordgo.MultipartBodyWithJSON(message, []*discordgo.File{
		{Name: a.file.Name, ContentType: a.file.MediaType, Reader: bytes.NewReader(a.file.Content)},
	})
	return payload, mediaType, err
}

// Upload sends a file as an attachment. A private one is ephemeral.
func (a *Adapter) Upload(ctx context.Context, upload adapters.Upload) (err error) {
	channelID := cmp.Or(upload.Place.Thread, upload.Place.Channel)
	switch upload.Audience {
	case adapters.AudiencePrivate:
		t, err := readTicket(upload.Interaction)
		if err != nil {
			return err
		}
		return a.answer(ctx, t, http.MethodPost, t.webhook(), attached{upload.File, discordgo.MessageFlagsEphemeral})
	case adapters.AudienceDirect:
		if channelID, err = a.guilds.directChannel(ctx, upload.User); err != nil {
			return err
		}
	}
	return a.rest.call(ctx, http.MethodPost, route("channels", channelID, "messages"), attached{file: upload.File}, nil)
}
