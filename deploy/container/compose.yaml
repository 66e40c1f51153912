# docker compose -f deploy/container/compose.yaml up --detach --build --scale worker=4
name: fetchline

services:
  server:
    image: fetchline
    build:
      context: ../..
      dockerfile: deploy/container/Containerfile
    command:
      - fetchline-server
      - --data=/var/lib/fetchline
      - --listen=0.0.0.0:8470
      - --workers=0
      - --worker-socket=/run/fetchline/worker.sock
    user: "900"
    init: true
    ports: ["127.0.0.1:8470:8470"]
    volumes:
      - data:/var/lib/fetchline
      - socket:/run/fetchline
    shm_size: 256m
    cap_drop: [ALL]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8470/healthz"]
      interval: 5s
    stop_grace_period: 2m
    restart: unless-stopped

  worker:
    image: fetchline
    pull_policy: never
    command:
      - fetchline-worker
      - --socket=/run/fetchline/worker.sock
    user: "901"
    init: true
    depends_on: [server]
    network_mode: none
    volumes:
      - socket:/run/fetchline
    cap_drop: [ALL]
    # Bubblewrap needs user namespaces and an unmasked /proc. Jobs get their own seccomp filter.
    security_opt:
      - seccomp=unconfined
      # On Ubuntu 24.04, load the profile and set this to fetchline-worker: see docs/deploy.md.
      - apparmor=${FETCHLINE_APPARMOR:-unconfined}
      - systempaths=unconfined
    # Enough for a job's default memory and disk limits, plus its upload.
    mem_limit: 8g
    stop_grace_period: 1m
    restart: unless-stopped

volumes:
  data:
  socket:
