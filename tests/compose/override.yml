# What the tests add to docker-compose.yml, so that they can make faults.
# A network for each server lets a worker be cut off from one alone.
services:
  postgres:
    networks: [default, to-postgres]
  redis:
    networks: [default, to-redis]
  worker:
    networks: [to-postgres, to-redis]

networks:
  to-postgres:
  to-redis:

volumes:
  postgres: # A disk that is small enough to fill.
    driver_opts: { type: tmpfs, device: tmpfs, o: size=600m }
