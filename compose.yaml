# This file has not been run by the project's own checks.
#
# Run `bot init` here, copy .env.example to .env and fill it in. Add
# POSTGRES_PASSWORD to it, from `openssl rand -hex 16`. Then: docker compose up
services:
  bot:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgres://bot:${POSTGRES_PASSWORD:?add it to .env}@postgres/bot?sslmode=disable
    volumes:
      - ./bot.yaml:/etc/countersign/bot.yaml:ro
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    # Long enough for a write in flight to finish.
    stop_grace_period: 2m
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: bot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?add it to .env}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, bot]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
