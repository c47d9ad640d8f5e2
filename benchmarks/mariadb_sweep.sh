#!/bin/sh
# Sweeps sysbench against a MariaDB of its own, under glibc's malloc and jemalloc in turn, until qps is settled.
# Needs mariadbd, its client, sysbench and jemalloc, and BENCHSITE_URL, BENCHSITE_PROJECT and BENCHSITE_TOKEN.
# The raw output is left in sysbench.log. The defaults are a quick trial, too short to judge by.
# shellcheck disable=SC2016 # The commands in single quotes are for the shell that the runner starts.
set -eu

: "${THREADS:=1,2,4,8}" "${ROUNDS:=8}" "${SECONDS_EACH:=1}" "${JEMALLOC:=libjemalloc.so.2}"
: "${STUDY:=allocators-$(date -u +%Y%m%d-%H%M%S)}"
PATH=$PATH:/usr/sbin
scratch=$(mktemp -d)
export scratch JEMALLOC
trap 'rm -r "$scratch"' EXIT
trap 'exit 130' INT TERM

curl -fsS -o "$scratch/runner.sh" "$BENCHSITE_URL/runner.sh"
version=$(mariadbd --no-defaults --version | sed 's/.* Ver \([0-9.]*\).*/\1/')

# Every run gets a new server with new data, so that none inherits another's state.
fresh='rm -rf "$scratch/data" && mkdir "$scratch/data"'
server='mariadbd --no-defaults --user="$(id -un)" --datadir="$scratch/data" \
    --skip-grant-tables --skip-networking --socket="$scratch/socket"'
cat >"$scratch/measure.sh" <<'END'
set -eu
bench() { sysbench oltp_read_only --mysql-socket="$scratch/socket" --table-size=10000 "$@"; }
if mariadb --no-defaults --socket="$scratch/socket" --execute 'CREATE DATABASE sbtest' 2>/dev/null; then
    bench prepare >/dev/null
fi
bench --threads="$1" --time="$2" run
END

sh "$scratch/runner.sh" ab --study "$STUDY" --tag allocator --max-rounds "$ROUNDS" --threads "$THREADS" \
    --log sysbench.log -F workload=oltp_read_only -F "tag.database=MariaDB $version" \
    --ready 'mariadb --no-defaults --socket="$scratch/socket" --execute "SELECT 1"' \
    --variant glibc --start "$fresh && $server" \
    --variant jemalloc --start "$fresh && LD_PRELOAD=\$JEMALLOC $server" \
    -- sh "$scratch/measure.sh" '{threads}' "$SECONDS_EACH"
