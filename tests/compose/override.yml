# What the tests add to docker-compose.yml, so that they can make faults.
# A network for each server lets a worker be cut off from one alone.
services:
  postgres:
    networks: [default, to-postgres]
  redis:
    networks: [default, to-redis]
  worker:
    networks: [to-postgres, to-redis]
  # The other services' images are the same, and an old engine takes minutes to find that out.
  secrets:
    build: !reset null
    image: ${COMPOSE_PROJECT_NAME}-worker
    pull_policy: never
  migrate:
    build: !reset null
    image: ${COMPOSE_PROJECT_NAME}-worker
    pull_policy: never
  reconciler:
    build: !reset null
    image: ${COMPOSE_PROJECT_NAME}-worker
    pull_policy: never
  flower:
    healthcheck: { interval: 15s } # Each check starts Python.
    build: !reset null
    image: ${COMPOSE_PROJECT_NAME}-worker
    pull_policy: never
  web:
    healthcheck: { interval: 15s } # Each check starts Python.
    build: !reset null
    image: ${COMPOSE_PROJECT_NAME}-worker
    pull_policy: never
  cli:
    build: !reset null
    image: ${COMPOSE_PROJECT_NAME}-worker
    pull_policy: never

networks:
  to-postgres:
  to-redis:

volumes:
  postgres: # A disk that is small enough to fill.
    driver_opts: { type: tmpfs, device: tmpfs, o: size=600m }
