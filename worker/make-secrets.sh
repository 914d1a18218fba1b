#!/bin/sh
# Give each server a random password in the folder $SECRETS, unless it has one.
set -eu
for name in postgres redis flower web; do
    if [ ! -s "$SECRETS/$name" ]; then
        python -c "import secrets; print(secrets.token_hex(24))" >"$SECRETS/$name.new"
        mv "$SECRETS/$name.new" "$SECRETS/$name"
    fi
done
