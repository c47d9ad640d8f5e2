# --- Starting a variant's server, and stopping all that was started.

# In a process group of its own where there is setsid, so that what it leaves in the background can be found.
detached() { if command -v setsid >/dev/null; then exec setsid "$@"; else exec "$@"; fi; }

# Prints the id, state, parent and group of each process.
processes() {
    if [ -r /proc/self/stat ]; then
        cat /proc/[0-9]*/stat 2>/dev/null | sed 's/ (.*) / /'
    else
        ps -A -o pid= -o stat= -o ppid= -o pgid=
    fi
}

# Prints those that still run of the process $1, its group, and their descendants.
family() {
    processes | awk -v root="$1" '$2 !~ /^Z/ { parent[$1] = $3; if ($1 == root || $4 == root) found[$1] = 1 }
        END { for (id in parent) for (up = id; up in parent && up > 1; up = parent[up]) if (up in found) { print id; break } }'
}

is_running() { processes | awk -v ids=" $* " '$2 !~ /^Z/ && index(ids, " " $1 " ") { seen = 1 } END { exit !seen }'; }

# Waits a moment, and fails once --timeout has passed since $since.
pause_in_time() { sleep 0.1 2>/dev/null || sleep 1; [ $(($(date +%s) - since)) -le "$timeout" ]; }

# shellcheck disable=SC2086 # A list of ids.
end_family() {
    members=$(family "$1" | tr '\n' ' ') since=$(date +%s)
    [ -n "$members" ] || return 0
    kill $members 2>/dev/null
    while is_running $members; do
        pause_in_time || { say "Killing what did not end in $timeout s: $members" && kill -9 $members 2>/dev/null; break; }
    done
    return 0
}

is_ready() { sh -c "$ready" >/dev/null 2>&1 </dev/null; }

start_failed() {
    tail -n 10 "$work/server.log" >&2
    die "$variant did not start: $1"
}

start_server() {
    pid=''
    if [ -n "$start" ] && [ -n "$ready" ] && is_ready; then
        die "--ready succeeds before $variant is started, so another server would be measured. Stop that one first"
    fi
    started_variant=yes
    detached sh -c "$start" >"$work/server.log" 2>&1 </dev/null &
    starter=$!
    since=$(date +%s) start_ended=no
    while :; do
        if [ "$start_ended" = no ] && ! is_running "$starter"; then
            wait "$starter" || start_failed "--start ended with status $?"
            start_ended=yes
        fi
        if [ -n "$ready" ]; then is_ready && break; elif [ "$start_ended" = yes ]; then break; fi
        pause_in_time || start_failed "it was not ready in $timeout s. A --start that stays in the foreground needs --ready"
    done
    # Once nothing is left of it, its id may go to a stranger.
    [ -n "$(family "$starter")" ] || starter=''
    find_server
}

# The pid file's process, or else the eldest that --start left running, other than a shell.
find_server() {
    if [ -n "$pidfile" ]; then
        fill "$pidfile" variant "$variant"
        pid=$(head -n 1 "$filled" | tr -cd 0-9)
        is_running "$pid" || die "$filled names no running process"
    elif [ -n "$starter" ]; then
        pid=$(family "$starter" | while read -r id; do cat "/proc/$id/stat" 2>/dev/null; done |
            sed -E '/^[0-9]+ \((ba|da|a)?sh\) /d; s/ \(.*\) / /' | sort -k21,21n -k1,1n | sed -n '1s/ .*//p')
    fi
    [ -n "$pid" ] && [ -z "$(head -n 1 "/proc/$pid/maps" 2>/dev/null)" ] || return 0
    [ "$rounds_run" -gt 1 ] || say "Warning: /proc/$pid/maps cannot be read, so the allocator and memory of $variant are unknown."
    pid=''
}

# The peak resident sizes of the server and its descendants, added up.
memory_field() {
    [ -n "$pid" ] || return 0
    family "$pid" | while read -r id; do cat "/proc/$id/status" 2>/dev/null; done |
        LC_ALL=C awk '/^VmHWM:/ { kib += $2 } END { if (kib) printf "server_memory_mib=%.2f\n", kib / 1024 }'
}

# Also runs as the script ends, however it does.
stop_server() {
    [ "$started_variant" = yes ] || return 0
    [ -z "$benchmark" ] || end_family "$benchmark"
    stopped=0
    (detached sh -c "$stop") >"$work/stop.log" 2>&1 </dev/null || stopped=$?
    [ -z "$starter" ] || end_family "$starter"
    started_variant=no starter='' benchmark='' since=$(date +%s)
    if [ "$stopped" -ne 0 ]; then
        tail -n 10 "$work/stop.log" >&2
        say "runner.sh: --stop of $variant ended with status $stopped"
        return 1
    fi
    while [ -n "$start" ] && [ -n "$ready" ] && is_ready; do
        pause_in_time || { say "runner.sh: $variant is still running. It needs a --stop that ends it" && return 1; }
    done
}
