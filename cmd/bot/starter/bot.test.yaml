# `bot test` plays these conversations against the scripted API below. It needs
# no token, database or network. docs/testing.md describes the format.
api:
  - request: GET /tickets
    body:
      - {id: 1, subject: The printer is jammed}
  - request: POST /tickets
    status: 201

conversations:
  - name: a read runs at once
    steps:
      - say: what is still open?
        expect:
          says: [The printer is jammed]

  - name: an urgent ticket waits for a lead
    steps:
      - run: create_ticket
        args: {subject: The site is down, priority: urgent}
        expect:
          card: {waiting: 1 from leads}
      - as: lead
        press: approve
        expect:
          write:
            request: POST /tickets
            body: {subject: The site is down, priority: urgent}
