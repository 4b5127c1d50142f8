# docs/install.md says how to start it.
name: headroom

services:
  headroom:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
    # Only a proxy on this host can reach it, so the network's gateway can be believed.
    ports: ["127.0.0.1:3000:3000"]
    environment:
      DATABASE_URL: postgres://headroom:${HEADROOM_DB_PASSWORD:?put it in .env}@postgres/headroom
      HEADROOM_PUBLIC_URL: ${HEADROOM_PUBLIC_URL:-}
      HEADROOM_TRUSTED_PROXIES: 172.16.0.0/12,192.168.0.0/16
      HEADROOM_LOG_FORMAT: json
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
      HEADROOM_DB_PASSWORD: ${HEADROOM_DB_PASSWORD:?put it in .env}
    volumes:
      # If the volume holds an earlier version's data, the image refuses to start. docs/install.md says how to upgrade.
      - postgres:/var/lib/postgresql
      - ./deploy/create-database.sql:/docker-entrypoint-initdb.d/headroom.sql:ro
    healthcheck:
      # While the image prepares a new database, it listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
      retries: 60

volumes:
  postgres:
