# Conversations for `bot test -c configs/alertmanager.yaml`.
now: 2030-01-01T09:00:00Z
api:
  - request: GET /alerts
    body:
      - {fingerprint: a1, labels: {alertname: DiskFull, instance: db1}, status: {state: active}, startsAt: "2030-01-01T08:00:00Z"}
      - {fingerprint: b2, labels: {alertname: HighLoad, instance: web1}, status: {state: active}, startsAt: "2030-01-01T08:30:00Z"}
  - request: POST /silences
    body: {silenceID: s1}
  - request: GET /silences
    body:
      - {id: s0, status: {state: expired}, matchers: [{value: Old}], endsAt: "2029-01-01T00:00:00Z", createdBy: kim, comment: old}
      - {id: s1, status: {state: active}, matchers: [{value: DiskFull}], endsAt: "2030-01-01T11:00:00Z", createdBy: kim, comment: resizing}
  - request: DELETE /silence/s1

conversations:
  - name: list alerts
    steps:
      - say: what is firing?
        expect: {says: [DiskFull, HighLoad]}

  - name: silence one alert for a duration
    steps:
      - say: silence an alert
      - say: a while
        expect: {missing: duration}
      - say: 2h
      - pick: DiskFull
        expect:
          card: {fields: {Until: "2030-01-01T11:00:00Z"}}
      - wait: 5m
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
              createdBy: you
              comment: Silenced from chat

  - name: expire the only silence in force
    steps:
      - say: lift the silence
        expect:
          card: {summary: Expire the silence of DiskFull}
      - press: approve
        expect:
          write: {request: DELETE /silence/s1}

  - name: a silence from a given time lasts from when it is sent
    steps:
      - say: schedule a maintenance window
      - say: db1
      - say: today 22:00
      - say: 2h
      - press: approve
        expect: {status: scheduled}
      - wait: 12h59m
      - wait: 2m
        expect:
          write:
            request: POST /silences
            body:
              matchers: [{name: instance, value: db1, isRegex: false}]
              startsAt: 2030-01-01T22:01:00Z
              endsAt: 2030-01-02T00:01:00Z
              createdBy: you
              comment: Planned maintenance

  - name: an alert is posted once, and silenced by its button
    steps:
      - event: alerts
        body: &firing
          alerts:
            - &alert
              status: firing
              fingerprint: a1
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
        body: {alerts: [{status: firing, fingerprint: c3, startsAt: "2030-01-01T08:00:00Z", labels: {job: web}, annotations: {}}]}
        expect: {says: An alert is firing.}
      - as: slack:user:U1
        offer: Silence
        expect: {status: failed}
