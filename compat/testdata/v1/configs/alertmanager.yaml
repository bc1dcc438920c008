# yaml-language-server: $schema=../core/config/schema.json
#
# Alerts and silences on a Prometheus Alertmanager at ALERTMANAGER_URL.
version: 1

apis:
  alertmanager:
    base_url: ${{ env.ALERTMANAGER_URL }}/api/v2

lookups:
  alert:
    tool: list_alerts
    choose:
      items: ${{ body }}
      id: ${{ item.fingerprint }}
      label: ${{ item.labels.alertname }} ${{ item.labels.instance }}
      match: ${{ lower(item.labels.alertname ?? "") == lower(args.alert) }}
      facts:
        since: ${{ item.startsAt }}
        state: ${{ item.status.state }}

tools:
  list_alerts:
    title: List alerts
    description: List the alerts that are firing.
    hints:
      - what is firing?
      - show the current alerts
      - is anything broken?
    request:
      api: alertmanager
      method: GET
      path: /alerts
    response:
      items: ${{ body }}
      show: [labels.alertname, labels.instance, status.state, startsAt]

  silence_alert:
    title: Silence an alert
    description: Silence one alert for a while, so that it notifies nobody.
    hints:
      - mute this alert for an hour
      - snooze it
      - stop paging me
    input:
      type: object
      properties:
        duration:
          type: string
          description: How long, such as 30m, 2h or 1h30m.
          pattern: ^([1-9][0-9]{0,2}h([0-9]{1,2}m)?|[1-9][0-9]{0,3}m)$
        comment: {type: string, minLength: 1, default: Silenced from chat}
        alert: {type: string, description: "The alert's name, if it was named."}
      required: [duration]
    needs:
      alert: {use: alert}
    request:
      api: alertmanager
      method: POST
      path: /silences
      body:
        # One matcher for each label, so that no other alert is silenced.
        matchers: >-
          ${{ map(keys(needs.alert.labels), ({name: #, value: needs.alert.labels[#], isRegex: false})) }}
        startsAt: ${{ now() }}
        endsAt: ${{ now() + duration(args.duration) }}
        createdBy: ${{ user.name }}
        comment: ${{ args.comment }}
    approval:
      summary: Silence ${{ needs.alert.labels.alertname }} for ${{ args.duration }}
      fields:
        Until: ${{ now() + duration(args.duration) }}
      ttl: 15m

  list_silences:
    title: List silences
    description: List the silences that are in force or still to come.
    hints:
      - show the active silences
      - what is muted?
    request:
      api: alertmanager
      method: GET
      path: /silences
    response:
      items: ${{ filter(body, .status.state != "expired") }}
      show: [comment, createdBy, endsAt, status.state]

  expire_silence:
    title: Expire a silence
    description: End a silence early, so that notifications resume.
    hints:
      - remove the silence
      - lift the silence
    keywords: [unmute, unsilence, delete]
    needs:
      silence:
        tool: list_silences
        choose:
          items: ${{ filter(body, .status.state != "expired") }}
          id: ${{ item.id }}
          label: ${{ join(map(item.matchers, .value), " ") }}, until ${{ item.endsAt }}
    request:
      api: alertmanager
      method: DELETE
      path: /silence/${{ needs.silence.id }}
    approval:
      summary: Expire the silence of ${{ join(map(needs.silence.matchers, .value), " ") }}
      fields:
        Set by: ${{ needs.silence.createdBy }}
        Comment: ${{ needs.silence.comment }}
