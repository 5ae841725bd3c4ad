# docs/deployment.md explains this file and the .env that it needs.
name: intercoder

x-intercoder: &intercoder
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://intercoder:${POSTGRES_PASSWORD:?Set it in .env; see docs/deployment.md}@postgres/intercoder
    REDIS_URL: redis://redis/0
    INTERCODER_SECRET_KEY: ${INTERCODER_SECRET_KEY:?Set it in .env; see docs/deployment.md}
  volumes:
    - backups:/backups
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD, intercoder, health]
    interval: 60s
    timeout: 20s
    start_period: 60s

services:
  # Holds the one published port, so that `web` can be scaled.
  balancer:
    image: nginx:stable
    restart: unless-stopped
    ports:
      - ${INTERCODER_BIND:-127.0.0.1:8000}:8000
    configs:
      - source: balancer
        target: /etc/nginx/nginx.conf
    depends_on:
      - web

  web:
    <<: *intercoder
    command: [intercoder, web, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 15s
      timeout: 10s
      start_period: 60s

  reports:
    <<: *intercoder
    command: [intercoder, worker, --queue, reports]

  training:
    <<: *intercoder
    command: [intercoder, worker, --queue, training]
    volumes:
      - backups:/backups
      # Only saves downloading the embedding model again.
      - models:/data

  # Runs of language models, which mostly wait for replies.
  calls:
    <<: *intercoder
    command: [intercoder, worker, --queue, calls, --concurrency, "4"]

  beat:
    <<: *intercoder
    command: [intercoder, beat]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: intercoder
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env; see docs/deployment.md}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, intercoder]
      interval: 5s

  # Holds nothing that must last: pending work is in the database.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

configs:
  balancer:
    # It passes connections on unread, so headers and uploads arrive as they were sent. With the
    # name in a variable, it keeps asking Docker's resolver which containers there are.
    content: |
      events { worker_connections 4096; }
      stream {
        resolver 127.0.0.11 valid=5s ipv6=off;
        server {
          listen 8000;
          set $$web web:8000;
          proxy_pass $$web;
          proxy_connect_timeout 2s;
        }
      }

volumes:
  backups:
  database:
  models:
