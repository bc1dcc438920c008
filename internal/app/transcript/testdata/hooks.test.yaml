groups:
  discord:role:41: ["7"]
api:
  - request: POST /locks/ann
  - request: POST /locks/cyd
conversations:
  - name: a hook's cards are numbered, and a storm is counted
    steps:
      - event: intrusions
        body: [ann, bob, cyd]
        expect: {messages: 0, card: {summary: Lock bob}}
      - wait: 5s
        expect: {messages: 1, says: 1 more event}
      - as: discord:user:7
        press: approve
        card: 1
        expect: {write: {request: POST /locks/ann}}

  - name: a host's newest button is pressed, and asks for the rest
    steps:
      - event: desk
        body: {login: ann}
      - event: desk
        body: '{"login": "cyd"}'
        expect: {messages: 1, says: cyd left, offers: Lock}
      - offer: lock
        expect: {missing: days}
      - say: "3"
      - press: approve
        expect: {write: {request: POST /locks/cyd, body: {days: 3}}}

  - name: a pipeline passes a gate
    steps:
      - as: mcp:user:pipeline
        run: release
        expect: {card: {waiting: 1 from leads}}
      - as: discord:user:7
        press: approve
        expect: {status: completed, card: {state: succeeded}}
