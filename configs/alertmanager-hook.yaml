# yaml-language-server: $schema=../core/config/schema.json
#
# All of alertmanager.yaml, and each alert as a message with a Silence button.
# Put your channel below, set ALERTMANAGER_HOOK_TOKEN (openssl rand -hex 24), start `bot run --http ADDR`,
# and give Alertmanager this receiver, with the same token in the file:
#
#   - name: countersign
#     webhook_configs:
#       - url: https://bot.example.com/hooks/alerts
#         http_config: {authorization: {credentials_file: /etc/alertmanager/hook-token}}
version: 1

include: [alertmanager.yaml]

hooks:
  alerts:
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
