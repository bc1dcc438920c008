# yaml-language-server: $schema=../core/config/schema.json
#
# Alerts and silences on a Prometheus Alertmanager at ALERTMANAGER_URL.
version: 1

apis:
  alertmanager:
    base_url: ${{ env.ALERTMANAGER_URL }}/api/v2

x-duration: &duration
  type: string
  description: How long, such as 30m, 2h or 1h30m.
  pattern: ^([1-9][0-9]{0,2}h([0-9]{1,2}m)?|[1-9][0-9]{0,3}m)$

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
        duration: *duration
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

  plan_maintenance:
    title: Plan maintenance
    description: Keep one instance quiet from a given time, for a maintenance window.
    hints:
      - schedule a maintenance window
      - we have downtime tonight
    input:
      type: object
      properties:
        instance: {type: string, minLength: 1, description: The value of its alerts' instance label.}
        from: {type: string, format: date-time, title: Start}
        duration: *duration
        comment: {type: string, minLength: 1, default: Planned maintenance}
      required: [instance, from, duration]
    # Until then Alertmanager knows nothing of it, and it can be withdrawn on its card.
    send_at: ${{ args.from }}
    request:
      api: alertmanager
      method: POST
      path: /silences
      body:
        matchers:
          - {name: instance, value: "${{ args.instance }}", isRegex: false}
        startsAt: ${{ sent_at() }}
        endsAt: ${{ sent_at() + duration(args.duration) }}
        createdBy: ${{ user.name }}
        comment: ${{ args.comment }}
    approval:
      summary: Silence ${{ args.instance }} for ${{ args.duration }}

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

# Posts each alert with a Silence button.
# Put your channel below, set ALERTMANAGER_HOOK_TOKEN (openssl rand -hex 24), start `bot run --http ADDR`,
# and give Alertmanager this receiver, with the same token in the file:
#
#   - name: countersign
#     webhook_configs:
#       - url: https://bot.example.com/hooks/alerts
#         http_config: {authorization: {credentials_file: /etc/alertmanager/hook-token}}
hooks:
  alerts:
    optional: true
    auth: {type: bearer, token_env: ALERTMANAGER_HOOK_TOKEN}
    channel: slack:channel:C_ALERTS
    # Alertmanager sends a whole group again whenever one of its alerts changes, and at each repeat_interval.
    each: ${{ body.alerts }}
    # A fingerprint stands for a set of labels, and so for every time that they fire. The end of a silenced alert is
    # never reported, so without startsAt its next firing would pass for a repeat.
    # One firing is posted once in two days, even if its silence ends first. To silence it again, ask the bot.
    key: ${{ item.fingerprint }} ${{ item.startsAt }}
    when: ${{ item.status == "firing" }}
    withdraw_when: ${{ item.status == "resolved" }}
    text: |
      ${{ item.labels?.alertname ?? "An alert" }} is firing${{ item.labels?.instance == nil ? "" : " on " + item.labels.instance }}.
      ${{ item.annotations?.summary ?? "" }}
    # The event gives only the fingerprint. The labels that are silenced are read from Alertmanager.
    offer:
      - label: Silence
        tool: silence_alert
        args: {duration: 2h}
        picks: {alert: "${{ item.fingerprint }}"}
      - label: Silence for…
        tool: silence_alert
        picks: {alert: "${{ item.fingerprint }}"}
