#!/bin/sh
# Sweeps sysbench against a MariaDB of its own, under glibc's malloc and under jemalloc, and uploads both.
# Needs mariadbd, its client, sysbench and jemalloc, and BENCHSITE_URL, BENCHSITE_PROJECT and BENCHSITE_TOKEN.
# The raw logs are left in the current folder. The defaults are a quick trial, too short to judge by.
set -eu

: "${THREADS:=1,2,4,8}" "${REPEATS:=3}" "${SECONDS_EACH:=1}" "${JEMALLOC:=libjemalloc.so.2}"
PATH=$PATH:/usr/sbin
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || { kill "$server"; wait "$server"; }; rm -r "$scratch"' EXIT
trap 'exit 130' INT TERM

curl -fsS -o "$scratch/runner.sh" "$BENCHSITE_URL/runner.sh"
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
sql() { mariadb --no-defaults --socket="$scratch/socket" --skip-column-names --execute "$1"; }

for preload in '' "$JEMALLOC"; do
    data=$(mktemp -d "$scratch/data.XXXXXX")
    LD_PRELOAD=$preload mariadbd --no-defaults --user="$(id -un)" --datadir="$data" --skip-grant-tables \
        --bind-address=127.0.0.1 --port="$port" --socket="$scratch/socket" 2>"$scratch/server.log" &
    server=$!
    until sql 'CREATE DATABASE sbtest' 2>/dev/null; do
        kill -0 "$server" || { server=; cat "$scratch/server.log" >&2; exit 1; }
        sleep 1
    done
    set -- sysbench oltp_read_only --mysql-host=127.0.0.1 --mysql-port="$port" --table-size=10000
    "$@" prepare >/dev/null
    sh "$scratch/runner.sh" sweep --pid "$server" --threads "$THREADS" --repeats "$REPEATS" \
        --log "sysbench-$(basename "${preload:-glibc}").log" -F workload=oltp_read_only \
        -F "tag.database=MariaDB $(sql 'SELECT VERSION()' | cut -d- -f1)" \
        -- "$@" '--threads={threads}' --time="$SECONDS_EACH" run
    kill "$server"
    wait "$server"
    server=
done
