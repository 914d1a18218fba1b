#!/bin/sh
# Run a command with the servers' URLs, made from the passwords in the folder $SECRETS.
# Without that folder, the settings are whatever the container was given.
set -eu
if [ -n "${SECRETS:-}" ]; then
    BDRA_DB="postgresql+psycopg://bdra:$(cat "$SECRETS/postgres")@$POSTGRES_ADDRESS/bdra"
    BDRA_BROKER="redis://:$(cat "$SECRETS/redis")@$REDIS_ADDRESS/0"
    FLOWER_BASIC_AUTH="bdra:$(cat "$SECRETS/flower")"
    export BDRA_DB BDRA_BROKER FLOWER_BASIC_AUTH
fi
exec "$@"
