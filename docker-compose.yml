# The production stack. To start it:
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >> .env
#   docker compose up --detach --wait
#   docker compose exec web benchsite signin
# Any other setting goes into .env too. See docs/operating.md.
name: benchsite

x-benchsite: &benchsite
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://benchsite@postgres:5432/benchsite
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?put one into .env, as the top of docker-compose.yml shows}
    REDIS_URL: redis://redis:6379/0
    BENCHSITE_URL: ${BENCHSITE_URL:-http://localhost:${BENCHSITE_PORT:-8000}}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *benchsite
    command: [benchsite, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${BENCHSITE_BIND:-127.0.0.1}:${BENCHSITE_PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *benchsite
    command: [benchsite, worker]
    healthcheck:
      test: [CMD, benchsite, worker, --ping]
      interval: 60s
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: benchsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one into .env, as the top of docker-compose.yml shows}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that first sets up the database does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, benchsite]
      interval: 5s
      start_period: 60s

  # It holds only wake-ups, so it saves nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
