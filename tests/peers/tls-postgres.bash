# Usage: start|stop FOLDER PORT. A Postgres as a provider would run it: TLS, passwords, and no superuser to be had.
#        pool FOLDER PORT POOLER_PORT. Puts PgBouncer before it, with a database named for each pool mode.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/setup.bash
need_postgres
dir=$2 port=$3 cluster=$2/cluster

if [ "$1" = stop ]; then
    if [ -f "$cluster/pgbouncer.pid" ]; then kill -QUIT "$(cat "$cluster/pgbouncer.pid")"; fi
    stop_throwaway_postgres "$cluster"
    exit
fi

if [ "$1" = pool ]; then
    need_pgbouncer
    server="host=127.0.0.1 port=$port dbname=headroom user=app password='p@ss word'"
    cat >"$cluster/pgbouncer.ini" <<INI
[databases]
session = $server pool_mode=session
transaction = $server pool_mode=transaction

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $4
unix_socket_dir =
auth_type = any
server_tls_sslmode = require
pidfile = $cluster/pgbouncer.pid
logfile = $cluster/pgbouncer.log
INI
    if [ "$(id -u)" = 0 ]; then echo "user = nobody" >>"$cluster/pgbouncer.ini"; fi
    pgbouncer --daemon "$cluster/pgbouncer.ini"
    timeout 60 bash -c "until grep --quiet 'process up' '$cluster/pgbouncer.log'; do sleep 0.1; done"
    exit
fi

certify() { openssl req -x509 -newkey rsa:2048 -nodes -keyout "$dir/$1.key" -out "$dir/$1.crt" -subj "/CN=$1" "${@:2}"; }
certify authority
certify stranger
certify localhost -CA "$dir/authority.crt" -CAkey "$dir/authority.key" \
    -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost

chmod 711 "$dir"
mkdir "$cluster"
start_throwaway_postgres "$cluster"
"$POSTGRES_BIN/psql" --quiet --set ON_ERROR_STOP=1 "$THROWAWAY_URL" <<SQL
CREATE ROLE app LOGIN PASSWORD 'p@ss word';
CREATE DATABASE headroom OWNER app ENCODING UTF8 TEMPLATE template0;
CREATE DATABASE copy OWNER app ENCODING UTF8 TEMPLATE template0;
SQL
in_cluster "$cluster" pg_ctl stop

if [ "$(id -u)" = 0 ]; then chown nobody "$dir/localhost.key"; fi
echo "hostssl all app 127.0.0.1/32 scram-sha-256" >"$cluster/pg_hba.conf"
in_cluster "$cluster" pg_ctl start --log "$cluster/log" --options \
    "-k $cluster -h 127.0.0.1 -p $port -c ssl=on -c ssl_cert_file=$dir/localhost.crt -c ssl_key_file=$dir/localhost.key"
