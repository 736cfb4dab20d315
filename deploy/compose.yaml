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

  # The sensor and every run execute here, so it alone gets the models and the secrets.
  code:
    <<: *service
    environment:
      <<: *database
      PROVISA_DAGSTER_SECRETS_DIR: /secrets
    volumes:
      - ${MODELS:?name the folder that holds orgs.yaml and the models}:/models:ro
      - ${SECRETS:?name the folder that holds one file per secret}:/secrets:ro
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

volumes:
  database:
