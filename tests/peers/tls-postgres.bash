# Usage: start|stop FOLDER PORT. A Postgres as a provider would run it: TLS, passwords, and no superuser to be had.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/setup.bash
need_postgres
dir=$2 port=$3 cluster=$2/cluster

if [ "$1" = stop ]; then
    stop_throwaway_postgres "$cluster"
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
