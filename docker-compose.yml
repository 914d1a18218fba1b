# docker compose up --detach --scale worker=8
# docs/cluster.md explains the services and the variables.
name: bdra

x-environment: &environment
  SECRETS: /secrets
  POSTGRES_ADDRESS: postgres:5432
  REDIS_ADDRESS: redis:6379
  PYTHONPATH: /estimators
  BDRA_ALLOW: ${BDRA_ALLOW:-}
  BDRA_LEASE_SECONDS: ${BDRA_LEASE_SECONDS:-60}
  BDRA_TASK_SECONDS: ${BDRA_TASK_SECONDS:-3600}
  BDRA_CACHE_GB: # From here on, passed on only if they are set.
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_DEFAULT_REGION:
  AWS_ENDPOINT_URL:

x-build: &build
  context: .
  dockerfile: worker/Dockerfile
  args:
    PYTHON_IMAGE: &python ${BDRA_PYTHON_IMAGE:-python:3.12-slim}
    TORCH_INDEX: ${BDRA_TORCH_INDEX-https://download.pytorch.org/whl/cpu}

x-files: &files # The long syntax, since the short one cuts a path at a colon.
  type: bind
  source: ${BDRA_FILES:-.}
  target: /files
  bind: { create_host_path: false } # Or Compose sends it to the engine in the short syntax.

x-bdra: &bdra
  build: *build
  init: true
  environment: *environment
  volumes:
    - secrets:/secrets:ro
    - ./estimators:/estimators:ro
    - { <<: *files, read_only: true }
  depends_on: &servers
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *bdra
  restart: unless-stopped
  stop_grace_period: 30s # A worker hands back what has not finished 20 s after SIGTERM.

services:
  secrets:
    <<: *bdra
    entrypoint: [sh]
    command: [/source/worker/make-secrets.sh]
    volumes: ["secrets:/secrets"]
    depends_on: {}

  postgres:
    image: ${BDRA_POSTGRES_IMAGE:-postgres:18}
    restart: unless-stopped
    # Data that is in the volume is used where it is. Data that an image of 17 or lower has put in
    # a volume of its own, which `down` would drop, is first copied in.
    entrypoint:
      - sh
      - -ec
      - |
        for folder in /var/lib/postgresql/*/docker; do
          if [ -s "$$folder/PG_VERSION" ]; then PGDATA=$$folder; fi
        done
        if [ ! -s "$$PGDATA/PG_VERSION" ] && [ -s /var/lib/postgresql/data/PG_VERSION ]; then
          mkdir -p "$$PGDATA.copy"
          cp -a /var/lib/postgresql/data/. "$$PGDATA.copy"
          sync
          mv -T "$$PGDATA.copy" "$$PGDATA"
        fi
        exec docker-entrypoint.sh "$$@"
      - postgres
    command: [postgres, -c, max_connections=500]
    shm_size: 256mb
    environment:
      PGDATA: /var/lib/postgresql/18/docker # In our volume, whatever the image's version.
      POSTGRES_USER: bdra
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    volumes: ["secrets:/secrets:ro", "postgres:/var/lib/postgresql"]
    ports: ["${BDRA_LISTEN:-127.0.0.1}:${BDRA_POSTGRES_PORT:-15432}:5432"]
    healthcheck: &health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bdra]
      interval: 5s
      retries: 24
    depends_on: &after-secrets
      secrets: { condition: service_completed_successfully }

  redis: # It keeps nothing: the reconciler sends again whatever is lost.
    image: ${BDRA_REDIS_IMAGE:-redis:8}
    restart: unless-stopped
    user: redis
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$$(cat /secrets/redis)"']
    volumes: ["secrets:/secrets:ro"]
    ports: ["${BDRA_LISTEN:-127.0.0.1}:${BDRA_REDIS_PORT:-16379}:6379"]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$(cat /secrets/redis)" redis-cli ping | grep PONG']
    depends_on: *after-secrets

  migrate:
    <<: *bdra
    command: [bdra, migrate]
    depends_on:
      postgres: { condition: service_healthy }

  reconciler:
    <<: *bdra
    restart: unless-stopped
    command: [bdra, reconcile]

  worker:
    <<: *worker
    command: [bdra, worker, --jobs, "${BDRA_JOBS:-1}"]
    deploy: { replicas: "${BDRA_WORKERS:-1}" }

  gpu-check: # If the card cannot be used, `up` fails, where a worker would restart for ever.
    <<: *bdra
    profiles: [gpu]
    build: &gpu-build
      <<: *build
      args: { PYTHON_IMAGE: *python, TORCH_INDEX: "${BDRA_GPU_TORCH_INDEX:-}" }
    command: [python, -m, bdra_worker.check_device, cuda]
    deploy: &gpu
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: *gpu-build
    command: [bdra, worker, --device, cuda]
    deploy: *gpu
    depends_on:
      <<: *servers
      gpu-check: { condition: service_completed_successfully }

  flower:
    <<: *bdra
    restart: unless-stopped
    command:
      - celery
      - --app=bdra_worker.app
      - flower
      - --tasks-columns=args,state,result,received,runtime,worker
      - --purge-offline-workers=300
    environment:
      <<: *environment
      FLOWER_ADDRESS: 0.0.0.0
      FLOWER_PORT: "5555"
    ports: ["${BDRA_LISTEN:-127.0.0.1}:${BDRA_FLOWER_PORT:-5555}:5555"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:5555/healthcheck')"]

  web:
    <<: *bdra
    restart: unless-stopped
    command: [sh, -c, 'BDRA_TOKEN="$$(cat /secrets/web)" exec bdra serve --host 0.0.0.0 --folder /web']
    environment:
      <<: *environment
      BDRA_OWNER: web
      BDRA_HOSTS: web ${BDRA_HOSTS:-}
    volumes: ["secrets:/secrets:ro", "web:/web"]
    ports: ["${BDRA_LISTEN:-127.0.0.1}:${BDRA_WEB_PORT:-8000}:8000"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]

  cli: # docker compose run --rm cli compare table.csv --target outcome
    <<: *bdra
    profiles: [cli]
    entrypoint: [sh, /source/worker/with-secrets.sh, bdra]
    command: [status]
    user: ${BDRA_UID:-1000}:${BDRA_GID:-1000}
    environment:
      <<: *environment
      BDRA_OWNER: ${USER:-bdra}
      XDG_CACHE_HOME: /files/.bdra-cache # So that the catalogue is downloaded once.
    volumes:
      - secrets:/secrets:ro
      - ./estimators:/estimators:ro
      - *files

volumes:
  postgres:
  secrets:
  web:
