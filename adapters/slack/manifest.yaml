# Paste this at https://api.slack.com/apps under "Create New App", "From a manifest".
# docs/slack.md says what each scope is for, and what to change for HTTP.
display_information:
  name: Countersign
  description: Use your team's APIs from Slack. Nothing is changed until the right people approve.
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Countersign
    always_online: true
  slash_commands:
    - command: /countersign
      description: Run a tool, or see what waits for you
      usage_hint: help | ask TEXT | run TOOL | pending | cancel | connect API | disconnect API
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:write
      - mpim:history
      - usergroups:read
      - users:read
      - users:read.email
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - app_uninstalled
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - tokens_revoked
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
