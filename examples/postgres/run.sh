#!/usr/bin/env bash
# Starts a PostgreSQL and a Precept of its own, on loopback and in a temporary folder, and deletes them when it ends.
set -euo pipefail
cd "$(dirname "$0")"

# Debian and Ubuntu keep the server's programs off the PATH.
PATH="$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)"
command -v initdb >/dev/null || { echo "install PostgreSQL 13 or later, and put initdb on PATH" >&2; exit 1; }

folder=$(mktemp -d)
mkdir "$folder/db"
as_server=(env)
# PostgreSQL does not run as root.
if ((EUID == 0)); then
  chmod o+x "$folder"
  chown nobody "$folder/db"
  as_server=(runuser -u nobody --)
fi
server_program() { (cd "$folder/db" && "${as_server[@]}" "$(command -v "$1")" "${@:2}" >/dev/null); }

finish() {
  for job in $(jobs -pr); do kill "$job"; done
  wait
  server_program pg_ctl -D data -m immediate stop || true
  rm -rf "$folder"
}
trap finish EXIT
trap exit INT TERM

precept=${PRECEPT:-$folder/precept}
[[ -x $precept ]] || go build -o "$precept" ../../cmd/precept

export PGHOST=127.0.0.1 PGPORT=${PGPORT:-5439} PGUSER=dba PGPASSWORD
PGPASSWORD=$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')
echo "$PGPASSWORD" >"$folder/db/password"
((EUID != 0)) || chown nobody "$folder/db/password"
server_program initdb -D data -U dba -A scram-sha-256 --pwfile password -E UTF8 --no-sync
server_program pg_ctl -D data -l log -w -o "-h $PGHOST -p $PGPORT -k ''" start || { cat "$folder/db/log" >&2; exit 1; }
psql -Xq postgres -c 'CREATE DATABASE shop'
psql -Xq shop -v ON_ERROR_STOP=1 -v password="$PGPASSWORD" -f shop.sql

export PRECEPT_DATA_DIR=$folder/precept-data PRECEPT_METALAKE=example PRECEPT_URL PRECEPT_TOKEN
unset PRECEPT_MONGODB_URI
"$precept" serve >"$folder/server.log" 2>&1 &
until address=$(grep -so '"address":"[^"]*' "$folder/server.log" | cut -d '"' -f 4); do
  kill -0 $! 2>/dev/null || { cat "$folder/server.log" >&2; exit 1; }
  sleep 0.1
done
PRECEPT_URL=http://$address
PRECEPT_TOKEN=$("$precept" token admin)

"$precept" sync postgres:///shop
"$precept" apply policies.yaml >/dev/null
"$precept" push postgres:///shop --readers readers
"$precept" push postgres:///shop --readers readers --watch &

connect() { echo "psql postgres://$1:$PGPASSWORD@$PGHOST:$PGPORT/shop"; }
cat <<EOF

In another terminal, compare:

  $(connect analyst) -c 'SELECT * FROM sales_governed.customers'
  $(connect agent) -c 'SELECT * FROM sales_governed.customers'
  $(connect analyst) -At -v VERBOSITY=terse -c 'SELECT * FROM sales.customers'

To change a policy and watch the database follow, sign in at $PRECEPT_URL with this token:

  $PRECEPT_TOKEN

Ctrl-C stops it all.
EOF
wait
