#!/bin/sh
# Sweeps sysbench against a MariaDB of its own, under glibc's malloc and jemalloc in turn, until qps is settled.
# Needs mariadbd, its client, sysbench and jemalloc, and BENCHSITE_URL, BENCHSITE_PROJECT and BENCHSITE_TOKEN.
# It begins no round after MAX_SECONDS, and then exits with 3. To add rounds, set STUDY to the name that it printed.
# The raw output is added to sysbench.log.
# shellcheck disable=SC2016 # The commands in single quotes are for the shell that the runner starts.
set -eu

# Only drift between rounds cancels, so many short rounds beat a few long ones.
: "${THREADS:=1,4}" "${SECONDS_EACH:=3}" "${ROUNDS:=40}" "${MAX_SECONDS:=300}" "${JEMALLOC:=libjemalloc.so.2}"
: "${STUDY:=allocators-$(date -u +%Y%m%d-%H%M%S)}"
PATH=$PATH:/usr/sbin
for program in mariadbd mariadb sysbench; do
    command -v "$program" >/dev/null || { echo "$program is not installed." >&2 && exit 2; }
done
# A preload that fails is only a warning, and glibc would then be compared with itself.
LD_PRELOAD=$JEMALLOC grep -q jemalloc /proc/self/maps || { echo "Set JEMALLOC to the path of its library." >&2 && exit 2; }
unset LD_PRELOAD

scratch=$(mktemp -d)
export scratch JEMALLOC
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT TERM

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
    # Or the first thread count would share the processors with the writing of the new table.
    bench --time=1 run >/dev/null
fi
bench --threads="$1" --time="$2" run
END

sh "$scratch/runner.sh" ab --study "$STUDY" --tag allocator --max-rounds "$ROUNDS" --max-seconds "$MAX_SECONDS" \
    --threads "$THREADS" --log sysbench.log -F workload=oltp_read_only -F "tag.database=MariaDB $version" \
    --ready 'mariadb --no-defaults --socket="$scratch/socket" --execute "SELECT 1"' \
    --variant glibc --start "$fresh && $server" \
    --variant jemalloc --start "$fresh && LD_PRELOAD=\$JEMALLOC $server" \
    -- sh "$scratch/measure.sh" '{threads}' "$SECONDS_EACH"
