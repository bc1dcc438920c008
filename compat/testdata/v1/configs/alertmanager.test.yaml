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
