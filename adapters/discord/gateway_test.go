package discord

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

func TestAsksOnlyForTheIntentsItNeeds(t *testing.T) {
	r, _ := running(t)
	if got, want := r.Gateway().Intents, 1<<0|1<<9|1<<12; got != want {
		t.Errorf("intents = %b, want %b", got, want)
	}
}

func TestResumesAndHearsWhatWasSaidMeanwhile(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(*rig){
		"dropped":             func(r *rig) { r.Disconnect(0) },
		"closed with 4000":    func(r *rig) { r.Disconnect(4000) },
		"op 7":                func(r *rig) { r.Send(`{"op":7,"d":null}`) },
		"op 9 that may still": func(r *rig) { r.Send(`{"op":9,"d":true}`) },
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := running(t)
			interrupt(r)
			r.converse()
			if got := r.Gateway(); got.Identifies != 1 || got.Resumes != 1 || got.ResumesElsewhere != 0 {
				t.Errorf("want one identify, and one resume at resume_gateway_url: %+v", got)
			}
		})
	}
}

func TestIdentifiesOnANewConnectionWhenTheSessionIsLost(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(*rig){
		"op 9":             func(r *rig) { r.Send(`{"op":9,"d":false}`) },
		"closed with 4009": func(r *rig) { r.Disconnect(4009) },
		"closed with 1000": func(r *rig) { r.Disconnect(1000) },
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := running(t)
			interrupt(r)
			r.until(func() bool { return r.Gateway().Identifies == 2 })
			r.converse()
		})
	}
}

func TestStopsOnAFatalClose(t *testing.T) {
	t.Parallel()
	for _, code := range []int{4004, 4010, 4011, 4012, 4013, 4014} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			r, bot := running(t)
			r.Disconnect(code)
			r.untilUnhealthy(bot, fmt.Sprint("code ", code))
			r.until(func() bool { return strings.Contains(r.log.String(), fatalCloses[code]) })
			bot.stop()
			if dials := r.Gateway().Dials; dials != 1 {
				t.Errorf("connected %d times", dials)
			}
		})
	}
}

func TestABadTokenSaysWhatToDo(t *testing.T) {
	r, a := idle(t)
	r.Revoke()
	r.untilUnhealthy(r.start(a), "set DISCORD_TOKEN")
}

func TestOddFramesBeforeReadyDoNotHangOpen(t *testing.T) {
	t.Parallel()
	for _, frame := range []string{`{"op":11}`, `{"op":7}`, `{"op":1}`, `null`, `{"op":10,"d":{}}`} {
		t.Run(frame, func(t *testing.T) {
			r, a := idle(t)
			r.Greet(standin.Greeting{First: frame, Once: true})
			bot := r.start(a)
			r.until(func() bool { return len(r.Commands()) > 0 && bot.Ready() == nil })
			r.converse()
		})
	}
}

func TestWatchdogEndsAnOpenThatGetsNoAnswer(t *testing.T) {
	r, a := idle(t)
	a.patience.open = time.Second
	r.Greet(standin.Greeting{Silent: true})
	bot := r.start(a)
	r.untilUnhealthy(bot, errSilent.Error())
	r.Heal()
	r.until(func() bool { return bot.Ready() == nil })
	r.converse()
}

func TestKeepsTheHeartbeat(t *testing.T) {
	t.Parallel()
	r := newRig(t, standin.Options{Heartbeat: 200 * time.Millisecond})
	r.start(r.adapter())
	r.until(func() bool { return r.Gateway().Heartbeats > 3 })
	r.converse()
}

func TestAGatewayThatKeepsClosingMeetsTheIdentifyBudget(t *testing.T) {
	t.Parallel()
	for name, greeting := range map[string]standin.Greeting{
		"close": {Close: 4000},
		"op 9":  {First: `{"op":9,"d":false}`, Silent: true},
	} {
		t.Run(name, func(t *testing.T) {
			r, a := idle(t)
			r.Greet(greeting)
			r.untilUnhealthy(r.start(a), "1,000 connections")
			if got := r.Gateway().Identifies; got != identifyBurst {
				t.Errorf("identified %d times before waiting, want %d", got, identifyBurst)
			}
		})
	}
}

func TestADayOfClosesStaysFarBelowAThousandIdentifies(t *testing.T) {
	t.Parallel()
	for _, lasted := range []time.Duration{0, time.Second, steady} {
		p := pace{patience: must(New(Options{Token: "token"})).patience}
		start, identifies := time.Now(), 0
		for now := start; now.Sub(start) < 24*time.Hour; identifies++ {
			now = now.Add(p.reserveIdentify(now) + lasted + p.afterLoss(lasted))
		}
		if identifies > 310 || identifies < 250 {
			t.Errorf("%d identifies in a day of connections that last %s", identifies, lasted)
		}
	}
}

func TestACrashLoopCannotSpendTheLastIdentifies(t *testing.T) {
	r, a := idle(t)
	r.SetIdentifiesLeft(3)
	r.untilUnhealthy(r.start(a), "waiting 12h")
	if got := r.Gateway().Identifies; got != 0 {
		t.Errorf("identified %d times", got)
	}
}

func TestAnOutageDoesNotSpendTheBudget(t *testing.T) {
	r, a := idle(t)
	a.patience.reconnect = time.Millisecond
	r.Inject(standin.Fault{Route: standin.RouteGateway, Status: http.StatusServiceUnavailable, Times: 2 * identifyBurst})
	r.start(a)
	r.check(r.WaitConnected(r.ctx))
}

func TestAStandbyIsHealthyAndTakesOver(t *testing.T) {
	r, first := running(t)
	second := r.start(r.adapter())
	r.until(func() bool { return second.Ready() == nil })
	card := r.card(r.ann, "ring the bell")
	if dials := r.Gateway().Dials; dials != 1 {
		t.Fatalf("%d connections while one replica holds the gateway", dials)
	}

	first.stop()
	r.press(r.ann, card, "Approve")
	r.decided(card)
	r.wantCalls("POST /bell")
	if got := r.Gateway(); got.Connected != 1 || got.Dials != 2 {
		t.Errorf("the first replica came back: %+v", got)
	}
}

func TestWhatIsSaidWhileTheHoldIsLostIsReplayed(t *testing.T) {
	r, _ := running(t)
	r.store.down.Store(true)
	(*r.store.loseHold.Load())()
	r.until(func() bool { return r.Gateway().Connected == 0 })
	asked := r.ann.Mention(standin.General, "show the weather")
	r.store.down.Store(false)
	r.expect(asked, standin.Saying("sunny"))
}
