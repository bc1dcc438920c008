package card

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// maxMentions is what one message holds on every platform.
	maxMentions = 25
	// maxDirect bounds a rule's private copies, each of which must be updated at every vote.
	maxDirect = 25
)

// tellApprovers tells each person once, by the first of the rules that names them.
func (s *Set) tellApprovers(ctx context.Context, c *Card, tell approval.TellApprovers) error {
	// People whom a host serves fetch their cards, and have no place to be told in.
	if !slices.ContainsFunc(c.Places(), func(place state.Place) bool { return place.Platform == c.VotesOn }) {
		return nil
	}
	var unreached []messages.Message
	told := map[state.Recipient]bool{}
	for _, rule := range tell.Except {
		for _, to := range s.Access.Recipients(ctx, c.Record, rule, false) {
			told[state.Recipient{ID: to.ID, Group: to.Group}] = true
		}
	}
	for _, rule := range tell.Rules {
		if rule.Notify == catalog.NotifyNone && !tell.Urgent {
			continue
		}
		channel := channelOf(c, rule)
		direct := channel < 0 || rule.Notify == catalog.NotifyDirect || rule.Notify != catalog.NotifyMention && rule.Channel == "" && !askedInChannel(c)
		var mentioned []state.Recipient
		written := 0
		for _, to := range s.Access.Recipients(ctx, c.Record, rule, direct) {
			key := state.Recipient{ID: to.ID, Group: to.Group}
			if told[key] || s.needsNoTelling(c, to, tell) {
				continue
			}
			switch told[key] = true; {
			case direct && !to.Group && written < maxDirect:
				written++
				place := state.Place{Platform: c.VotesOn, User: to.ID, Approvers: true}
				if _, err := s.apply(ctx, c, approval.SentDirectly{Place: place}); err != nil {
					return err
				}
				s.notify(c, slices.Index(c.Places(), place), noticeOf(tell, to.ID, to))
			case channel >= 0:
				mentioned = append(mentioned, to)
			default:
				unreached = append(unreached, messages.Text(to.Name))
			}
		}
		for some := range slices.Chunk(mentioned, maxMentions) {
			s.notify(c, channel, noticeOf(tell, rule.Voters(), some...))
		}
	}
	if own, shown := requestersCopy(c); shown && len(unreached) > 0 && !tell.Again && !tell.Urgent {
		says := messages.Sentences(messages.NotReached(messages.And(unreached...), c.Summary), messages.NeedsChannel, messages.HowToFindIt)
		s.News = append(s.News, turn.News{Place: own, To: c.Requester, Reply: reply.Say(reply.Replied, says).Privately(), In: s.LanguageOf(c.Record)})
	}
	return nil
}

func noticeOf(tell approval.TellApprovers, audience string, to ...state.Recipient) state.Notice {
	return state.Notice{To: to, Audience: audience, Says: tell.Says, Asks: !tell.Urgent, Again: tell.Again, Urgent: tell.Urgent}
}

// needsNoTelling is someone who has the card before them, or has had their say.
func (s *Set) needsNoTelling(c *Card, to state.Recipient, tell approval.TellApprovers) bool {
	identity := catalog.UserRef(c.VotesOn, to.ID)
	return !to.Group && (s.isCaller(identity) && s.Caller.Agent == "" && !tell.Again || c.StageVotedIn(identity) > 0 && !tell.Urgent)
}

func (s *Set) isCaller(identity catalog.Ref) bool {
	return s.Caller.User != "" && s.Catalog.Person(s.Caller.Ref()) == s.Catalog.Person(identity)
}

// askedInChannel reports whether a request was made where its approvers vote and may see it. An agent asks in its channel.
func askedInChannel(c *Card) bool {
	own, shown := requestersCopy(c)
	return c.Requester.Agent != "" || shown && own.Platform == c.VotesOn && !c.Requester.Direct
}

// channelOf is the copy of a card beside which a rule's approvers can be mentioned, or -1.
func channelOf(c *Card, rule approval.Rule) int {
	own, _ := requestersCopy(c)
	shared := func(place state.Place) bool {
		return place.Platform == c.VotesOn && place.Channel != "" && (place.Approvers || place == own && !c.Requester.Direct)
	}
	ofRule := func(place state.Place) bool {
		return shared(place) && place.Thread == "" && catalog.ChannelRef(place.Platform, place.Channel) == rule.Channel
	}
	if at := slices.IndexFunc(c.Places(), ofRule); at >= 0 {
		return at
	}
	return slices.IndexFunc(c.Places(), shared)
}

// requestersCopy is the conversation in which a card was asked for, if it is shown there.
func requestersCopy(c *Card) (place state.Place, shown bool) {
	if places := c.Places(); len(places) > 0 && !places[0].Approvers {
		return places[0], true
	}
	return place, false
}

// tellRequester mentions them beside the first copy of the card on a platform where they have an account.
func (s *Set) tellRequester(c *Card, tell approval.TellRequester) {
	requester := catalog.Ref(c.Requester.Identity())
	pending := tell.Urgent || !s.isCaller(requester)
	places := c.Places()
	for i, place := range places {
		if place.Channel == "" || slices.Index(places, place) < i {
			continue
		}
		notice := state.Notice{Says: tell.Says, Urgent: tell.Urgent}
		if account, has := s.Catalog.AccountOn(requester, place.Platform); has && pending {
			_, _, user := account.Split()
			notice.To, notice.Audience, pending = []state.Recipient{{ID: user, Name: cmp.Or(c.Requester.Name, user)}}, user, false
		}
		if notice.To != nil || tell.Urgent {
			s.notify(c, i, notice)
		}
	}
}

func (s *Set) notify(c *Card, beside int, notice state.Notice) {
	if c.notices == nil {
		c.notices = map[int][]state.Notice{}
	}
	notice.Key = s.Random.Text()
	c.notices[beside] = append(c.notices[beside], notice)
}
