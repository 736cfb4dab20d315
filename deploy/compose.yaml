# POSTGRES_PASSWORD=... MODELS=/path/to/models SECRETS=/path/to/secrets \
#   docker compose -f deploy/compose.yaml up --build
name: provisa-dagster

x-database: &database
  PROVISA_DAGSTER_DATABASE_URL: postgresql://provisa@postgres/provisa
  PROVISA_DAGSTER_INSTANCE_URL: postgresql+psycopg2://provisa@postgres/provisa
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}

x-service: &service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  environment: *database
  depends_on:
    code: {condition: service_healthy}

x-reads-orgs: &reads-orgs
  environment:
    <<: *database
    PROVISA_DAGSTER_SECRETS_DIR: /secrets
    PROVISA_DAGSTER_ENCRYPTION_KEYS: ${ENCRYPTION_KEYS:-}
  volumes:
    - ${MODELS:?name the folder that holds orgs.yaml and the models}:/models:ro
    - ${SECRETS:?name the folder that holds one file per secret}:/secrets:ro

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: provisa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=provisa]
      interval: 2s
      retries: 30

  migrate:
    <<: *service
    command: [provisa-dagster, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  # The sensor and every run execute here.
  code:
    <<: [*reads-orgs, *service]
    healthcheck:
      test: [CMD, dagster, api, grpc-health-check, --port=4000]
      interval: 30s
      start_period: 120s
    depends_on:
      migrate: {condition: service_completed_successfully}

  daemon:
    <<: *service
    command: [dagster-daemon, run, --log-level=warning]

  # It has no sign-in, so it is published on the host's loopback only.
  webserver:
    <<: *service
    command: [dagster-webserver, --host=0.0.0.0, --port=3000]
    ports: ["127.0.0.1:3000:3000"]

  # It listens beyond its container only once a token exists, so it starts on request.
  api:
    <<: [*reads-orgs, *service]
    profiles: [admin]
    command: [provisa-dagster, api, --host=0.0.0.0, "--dagster-url=http://127.0.0.1:3000"]
    ports: ["127.0.0.1:8000:8000"]

volumes:
  database:
