# Conversations for `bot test -c configs/alertmanager-hook.yaml`.
now: 2030-01-01T09:00:00Z
api:
  - request: GET /alerts
    body:
      - {fingerprint: "0012345678901234", labels: {alertname: DiskFull, instance: db1}, status: {state: active}, startsAt: "2030-01-01T08:00:00Z"}
  - request: POST /silences
    body: {silenceID: s1}

conversations:
  - name: an alert is posted once, and silenced by its button
    steps:
      - event: alerts
        body: &firing
          alerts:
            - &alert
              status: firing
              fingerprint: "0012345678901234"
              startsAt: 2030-01-01T08:00:00Z
              labels: {alertname: DiskFull, instance: db1}
              annotations: {summary: 2% is free}
        expect: {says: [DiskFull is firing on db1., 2% is free], offers: [Silence, Silence for…]}
      - event: alerts
        body: *firing
        expect: {messages: 0}
      - as: slack:user:U1
        offer: Silence
        expect: {card: {summary: Silence DiskFull for 2h}}
      - press: approve
        expect:
          write:
            request: POST /silences
            body:
              matchers:
                - {name: alertname, value: DiskFull, isRegex: false}
                - {name: instance, value: db1, isRegex: false}
              startsAt: 2030-01-01T09:00:00Z
              endsAt: 2030-01-01T11:00:00Z
              createdBy: U1
              comment: Silenced from chat
      - wait: 5h
      # It has ended under its silence, which Alertmanager does not report, and fires again.
      - event: alerts
        body: {alerts: [{<<: *alert, startsAt: "2030-01-01T13:59:00Z"}]}
        expect: {messages: 1}

  - name: an alert that ends withdraws its card
    steps:
      - event: alerts
        body: *firing
      - as: slack:user:U1
        offer: Silence for…
        expect: {missing: duration}
      - say: 30m
        expect: {card: {summary: Silence DiskFull for 30m}}
      - event: alerts
        body: {alerts: [{<<: *alert, status: resolved}]}
        expect: {messages: 0, card: {state: cancelled}}

  - name: the button of an alert that has gone silences no other
    steps:
      - event: alerts
        body: {alerts: [{status: firing, fingerprint: b2, startsAt: "2030-01-01T08:00:00Z", labels: {job: web}, annotations: {}}]}
        expect: {says: An alert is firing.}
      - as: slack:user:U1
        offer: Silence
        expect: {status: failed}
