version: 1

apis:
  game:
    base_url: ${{ env.GAME_URL }}

tools:
  restart_server:
    title: Restart the game server
    description: Restart the game server.
    request: {api: game, method: POST, path: /restart}
