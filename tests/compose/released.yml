# The last release left it to the image where PostgreSQL keeps its data.
services:
  postgres:
    entrypoint: !reset null
    environment:
      PGDATA: !reset null
