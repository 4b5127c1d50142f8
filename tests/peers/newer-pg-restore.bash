#!/usr/bin/env bash
# Stands for pg_restore 17 or later, whose first statements set `transaction_timeout`, wherever an older one is installed.
# REAL_PG_RESTORE is the installed one.
set -euo pipefail

if [[ " $* " = *" --dbname "* ]]; then
    echo 'pg_restore: error: unrecognized configuration parameter "transaction_timeout"' >&2
    exit 1
fi
"$REAL_PG_RESTORE" "$@" | awk '{ print } /^SET lock_timeout = 0;$/ { print "SET transaction_timeout = 0;" }'
