# This file has not been built by the project's own checks.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /bot ./cmd/bot

# The image holds no Postgres, so DATABASE_URL is required.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /bot /usr/local/bin/bot
WORKDIR /etc/countersign
EXPOSE 8080
ENTRYPOINT ["bot"]
CMD ["run", "-c", "bot.yaml", "--http", ":8080"]
