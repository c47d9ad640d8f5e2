#!/bin/sh
# Benchsite's runner: uploads benchmark results with the facts of this host. Needs only curl.
set -u

# Exit statuses. 75 is EX_TEMPFAIL of sysexits.h.
REGRESSION=1 FAILED=2 KEPT=75
# The pause between tries doubles up to this.
MAX_PAUSE_SECONDS=30
NEWLINE='
'

usage() {
    cat <<'END'
Usage: runner.sh upload [OPTION]... FILE...        (- is standard input)
       runner.sh sweep [OPTION]... --threads LIST -- COMMAND with {threads}...
       runner.sh flush [OPTION]...                 (send what was kept on disk)

  --url URL          the site; or BENCHSITE_URL
  --project NAME     or BENCHSITE_PROJECT
  --token-file FILE  or the token itself in BENCHSITE_TOKEN
  -F NAME=VALUE      a field of the upload: -F workload=reads -F tag.database=10.11
  --pid PID          take the allocator from this process, not from LD_PRELOAD
  --no-host          send no host facts, as when the benchmark ran elsewhere
  --gate             wait for the verdict, and fail on a regression
  --wait SECONDS     how long --gate waits for it (300)
  --retries N        further tries while the server is down (5)
  --spool DIR        where results wait; or BENCHSITE_SPOOL (~/.local/state/benchsite)

For a sweep:
  --threads LIST     such as 1,2,4,8
  --repeats N        rounds over the list (3)
  --each             upload each output alone, for tools that print JSON or no thread count
  --log FILE         also append the output to this file

Exit status: 0 stored, 1 regression, 2 error, 75 kept on disk for the next call.
END
}

say() { printf '%s\n' "$*" >&2; }
die() { say "runner.sh: $*"; exit "$FAILED"; }

# A time cut to seconds could lie before a run that was just stored. Where date knows no %N, a second passes first.
now() {
    case $(date +%N) in
    '' | *[!0-9]*) sleep 1 && date -u +%Y-%m-%dT%H:%M:%SZ ;;
    *) date -u +%Y-%m-%dT%H:%M:%S.%NZ ;;
    esac
}

# A regression outranks an error, which outranks a result that is merely late.
fail_with() { if [ "$status" -eq 0 ] || [ "$1" -lt "$status" ]; then status=$1; fi; }

need_number() {
    case $2 in '' | *[!0-9]* | 0?* | ??????????*) die "$1 takes a whole number, not \"$2\"" ;; esac
}

# Prints each string that the last answer has under the JSON key $1.
strings_of() {
    awk -v key="\"$1\":" '{
        while (match($0, key " ?\"([^\"\\\\]|\\\\.)*\"")) {
            text = substr($0, RSTART + length(key), RLENGTH - length(key) - 1)
            $0 = substr($0, RSTART + RLENGTH)
            sub(/^ ?"/, "", text); gsub(/\\\\/, "\001", text)
            gsub(/\\"/, "\"", text); gsub(/\\n/, "\n", text); gsub(/\001/, "\\", text)
            print text
        }
    }' "$work/answer"
}

# Calls curl and prints the HTTP status, 000 if there is none. The token goes through a pipe, unseen by ps.
request() {
    : >"$work/answer"
    printf 'header = "Authorization: Bearer %s"\n' "$token" |
        curl -q --config - --silent --show-error --globoff --connect-timeout 10 --max-time 600 \
            --output "$work/answer" --write-out '%{http_code}' "$@" >"$work/code" || echo 000 >"$work/code"
    cat "$work/code"
}

is_passing() { case $1 in 000 | 408 | 429 | 5??) true ;; *) false ;; esac; }

read_host() {
    mkdir "$work/host" || exit "$FAILED"
    [ -z "$pid" ] || [ -n "$(head -n 1 "/proc/$pid/maps" 2>/dev/null)" ] ||
        die "cannot read /proc/$pid/maps. Run as that process's user, or send -F allocator=NAME"
    [ "$send_host" = yes ] || return 0
    cpu=/sys/devices/system/cpu
    # A system that lacks one of these files just has one fact less.
    {
        uname -r >"$work/host/uname"
        cat /proc/cmdline >"$work/host/cmdline"
        cat /proc/cpuinfo >"$work/host/cpuinfo"
        grep MemTotal /proc/meminfo >"$work/host/meminfo"
        grep . "$cpu"/vulnerabilities/* /dev/null >"$work/host/vulnerabilities"
        cat "$cpu"/cpu*/cpufreq/scaling_governor >"$work/host/governor"
        cat "$cpu/smt/control" >"$work/host/smt"
        cat /sys/kernel/mm/transparent_hugepage/enabled >"$work/host/thp"
        cat /etc/os-release >"$work/host/os_release"
    } 2>/dev/null
    libraries >"$work/host/allocator"
}

# Prints the libraries in the order of loading, since the first malloc is the one in use.
# With no --pid, only those that this shell has preloaded.
libraries() {
    process=/proc/${pid:-$$}
    [ -r "$process/maps" ] || { printf '%s' "${LD_PRELOAD:-}" && return; }
    # Linux maps each library below those that it loaded before, unless a gap above has room for it.
    mapped=$(sort -r "$process/maps" | sed -n 's|.*/\([^/]*\.so[^/]*\)$|\1|p' | uniq)
    # A preload that failed is not mapped, and one that is a link is mapped under a longer name.
    {
        if [ -n "$pid" ]; then tr '\0' '\n' <"$process/environ" | sed -n 's/^LD_PRELOAD=//p'; else echo "${LD_PRELOAD:-}"; fi
        sed 's/#.*//' "$process/root/etc/ld.so.preload"
    } 2>/dev/null | tr ': ' '[\n*]' | sed -n 's|.*/||; s|\.so.*|.so|p' | while read -r preloaded; do
        printf '%s\n' "$mapped" | grep -F -- "$preloaded"
    done
    [ -z "$pid" ] || printf '%s\n' "$mapped"
}

# Starts an upload in the spool: a folder that holds all of it, so that every try sends the same.
# Its name is its Idempotency-Key, and sorts by age. Its arguments are fields, which -F overrides.
open_entry() {
    entries=$((entries + 1))
    random=$(od -An -N8 -tx1 /dev/urandom | tr -d ' \n')
    key=$(date -u +%Y%m%dT%H%M%S)-$(printf %05d "$entries")-$$-$random
    entry=$spool/unfinished/$key
    {
        mkdir -p "$entry/files" && cp -R "$work/host" "$entry/host" && printf '%s\n' "$runs_url" >"$entry/url"
    } || die "cannot write to $spool"
    for field; do
        case $NEWLINE$fields in *"$NEWLINE${field%%=*}="*) ;; *) printf '%s\n' "$field" ;; esac
    done >"$entry/fields"
    printf '%s' "$fields" >>"$entry/fields"
}

close_entry() {
    mv "$entry" "$spool/waiting/" || die "cannot write to $spool"
    own="$own $key" entry=
}

post() (
    cd "$spool/waiting/$1" 2>/dev/null || { echo gone; exit; }
    set -- --header "Idempotency-Key: $1" --url "$runs_url"
    while IFS= read -r field; do set -- "$@" --form-string "$field"; done <fields
    for file in host/*; do [ ! -s "$file" ] || set -- "$@" --form "host.${file#host/}=@$file"; done
    for file in files/*; do set -- "$@" --form "file=@$file"; done
    request "$@"
)

post_with_retries() {
    tries=0 pause=1
    while code=$(post "$1") && is_passing "$code" && [ "$tries" -lt "$retries" ]; do
        say "The server is not ready ($code). Trying again in $pause s."
        sleep "$pause"
        tries=$((tries + 1)) pause=$((pause * 2 > MAX_PAUSE_SECONDS ? MAX_PAUSE_SECONDS : pause * 2))
    done
}

# Sends this project's waiting uploads, oldest first. Another call may be sending them too, which is safe.
flush() {
    for waiting in "$spool"/waiting/*; do
        [ "$(cat "$waiting/url" 2>/dev/null)" = "$runs_url" ] || continue
        key=${waiting##*/}
        post_with_retries "$key"
        case $code in
        200 | 201) stored "$key" ;;
        400 | 409 | 413 | 422) refused "$key" ;;
        gone) ;;
        *) kept; return ;;
        esac
    done
}

is_own() { case "$own " in *" $1 "*) true ;; *) false ;; esac; }

stored() {
    strings_of message | sed 's/^/Warning: /' >&2
    strings_of url | grep '/runs/[0-9][0-9]*/$' >"$work/urls"
    cat "$work/urls"
    # A dry run answers with no address, and a stranger's server may answer anything.
    if ! grep -q '^{ *"runs":' "$work/answer"; then
        die "$runs_url did not answer as Benchsite does. The result is kept in $spool/waiting"
    fi
    [ -s "$work/urls" ] || cat "$work/answer"
    if is_own "$1"; then cat "$work/urls" >>"$work/own-urls"; fi
    mv "$spool/waiting/$1" "$spool/unfinished/" 2>/dev/null && rm -r "$spool/unfinished/$1"
}

# No retry can help, but the result may have taken hours.
refused() {
    say "Refused ($code): $(strings_of detail)"
    mv "$spool/waiting/$1" "$spool/refused/" && say "The result is kept in $spool/refused/$1/files"
    if is_own "$1" || [ "$action" = flush ]; then fail_with "$FAILED"; fi
}

kept() {
    say "Not stored ($code). $(strings_of detail)"
    say "The result is kept in $spool/waiting, and goes with the next upload or flush."
    if is_passing "$code"; then fail_with "$KEPT"; else fail_with "$FAILED"; fi
}

gate() {
    waited=0
    while code=$(request --url "$runs_url$1/gate/") && is_passing "$code" && [ "$waited" -lt "$wait" ]; do
        sleep 1
        waited=$((waited + 1))
    done
    cat "$work/answer"
    case $code in
    200) ;;
    412) fail_with "$REGRESSION" ;;
    *) say "Run $1 has no verdict ($code)." && fail_with "$FAILED" ;;
    esac
}

gate_own_runs() {
    if [ ! -s "$work/own-urls" ]; then
        say "No run was stored, so there is no verdict."
        [ "$status" -ne 0 ] || status=$FAILED
    fi
    while read -r address; do
        address=${address%/}
        gate "${address##*/}"
    done <"$work/own-urls"
}

upload() {
    [ $# -gt 0 ] || die "upload needs a file"
    for file; do [ "$file" = - ] || [ -r "$file" ] || die "cannot read $file"; done
    open_entry "queued_at=$(now)"
    count=0
    for file; do
        count=$((count + 1))
        # curl gives commas, semicolons and quotes in a file's name a meaning.
        name=$(printf '%03d-%.100s' "$count" "${file##*/}" | LC_ALL=C tr -c 'A-Za-z0-9._-' _)
        cat -- "$file" >"$entry/files/$name" || die "cannot copy $file to $spool"
    done
    close_entry
}

# Runs the command with $threads for each {threads}. No shell reads its words again.
run_point() {
    for word; do
        shift
        filled=
        while [ "${word#*"{threads}"}" != "$word" ]; do
            filled=$filled${word%%"{threads}"*}$threads word=${word#*"{threads}"}
        done
        set -- "$@" "$filled$word"
    done
    (exec "$@") >"$work/output" 2>&1 </dev/null
}

keep_point() {
    [ -z "$log" ] || cat "$work/output" >>"$log"
    if [ "$each" = yes ]; then
        open_entry "started_at=$point_started" "concurrency=$threads"
    elif [ -z "$entry" ]; then
        open_entry "started_at=$point_started"
    fi
    { cat "$work/output" && echo; } >>"$entry/files/sweep.log" || die "cannot write to $spool"
    [ "$each" = no ] || close_entry
}

# Each round goes over the whole list, so that a slow minute cannot take all the repeats of one point.
sweep() {
    case "$*" in *"{threads}"*) ;; *) die "the command needs {threads}, such as --threads={threads}" ;; esac
    command -v "$1" >/dev/null || die "there is no command $1"
    case $thread_list in *[!0-9,\ ]*) die "--threads takes numbers such as 1,2,4, not \"$thread_list\"" ;; esac
    thread_list=$(echo "$thread_list" | tr , ' ')
    total=$(($(echo "$thread_list" | wc -w) * repeats)) step=0 round=0
    [ "$total" -gt 0 ] || die "a sweep needs --threads, and at least one repeat"
    [ -z "$log" ] || true >>"$log" || die "cannot write to $log"
    while [ $((round += 1)) -le "$repeats" ]; do
        for threads in $thread_list; do
            say "[$((step += 1))/$total] threads $threads, repeat $round of $repeats"
            point_started=$(now)
            if run_point "$@"; then
                keep_point
            else
                say "The command failed with status $?, so this point is left out. It ended:"
                tail -n 5 "$work/output" >&2
                fail_with "$FAILED"
            fi
        done
    done
    [ -z "$entry" ] || close_entry
}

set_option() {
    case $1 in
    --url) url=$2 ;;
    --project) project=$2 ;;
    --token-file) token=$(tr -d ' \r\n' <"$2") || die "cannot read $2" ;;
    -F | --field)
        case $2 in *"$NEWLINE"*) die "a field is one line" ;; ?*=*) ;; *) die "$1 takes NAME=VALUE" ;; esac
        fields=$fields$2$NEWLINE
        ;;
    --pid) need_number "$@" && pid=$2 ;;
    --wait) need_number "$@" && wait=$2 ;;
    --retries) need_number "$@" && retries=$2 ;;
    --repeats) need_number "$@" && repeats=$2 ;;
    --spool) spool=$2 ;;
    --threads) thread_list=$2 ;;
    --log) log=$2 ;;
    *) die "$1 is not an option. See runner.sh --help" ;;
    esac
}

prepare() {
    command -v curl >/dev/null || die "curl is not installed"
    case $url in http://?* | https://?*) ;; *) die "set BENCHSITE_URL, such as https://bench.example.org" ;; esac
    case $project in '' | *[!A-Za-z0-9_-]*) die "set BENCHSITE_PROJECT to the project's name" ;; esac
    case $token in '' | *[!A-Za-z0-9_-]*) die "set BENCHSITE_TOKEN to a token, bs_..." ;; esac
    runs_url=${url%/}/api/v1/projects/$project/runs/
    case $spool in /*) ;; *) spool=$PWD/$spool ;; esac
    # A raw log may hold a password.
    work=$spool/unfinished/work-$$-$(date -u +%Y%m%dT%H%M%S)
    (umask 077 && mkdir -p "$spool/waiting" "$spool/refused" "$work") || die "cannot write to $spool"
    trap finish EXIT
    trap 'exit 130' INT
    trap 'exit 143' HUP TERM
    : >"$work/own-urls"
}

# shellcheck disable=SC2317,SC2329 # The trap calls it.
finish() {
    rm -r "$work"
    [ -z "$entry" ] || say "Nothing was sent. The output so far is in $entry/files"
}

main() {
    url=${BENCHSITE_URL:-} project=${BENCHSITE_PROJECT:-}
    # Neither the benchmark nor curl inherits the token.
    unset token
    token=${BENCHSITE_TOKEN:-}
    unset BENCHSITE_TOKEN
    spool=${BENCHSITE_SPOOL:-${XDG_STATE_HOME:-${HOME:-.}/.local/state}/benchsite}
    fields='' pid='' send_host=yes gated=no wait=300 retries=5 thread_list='' repeats=3 each=no log=''
    status=0 entries=0 entry='' own=''

    action=${1:-}
    case $action in
    upload | sweep | flush) shift ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit "$FAILED" ;;
    esac
    # Options may follow the files of an upload, so other words go round to the end.
    left=$#
    while [ "$left" -gt 0 ]; do
        word=$1 left=$((left - 1))
        shift
        case $word in
        --) while [ $((left -= 1)) -ge 0 ]; do set -- "$@" "$1" && shift; done ;;
        -h | --help) usage && exit ;;
        --no-host) send_host=no ;;
        --gate) gated=yes ;;
        --each) each=yes ;;
        --*=*) set_option "${word%%=*}" "${word#*=}" ;;
        -?*)
            [ $((left -= 1)) -ge 0 ] || die "$word is not an option, or lacks its value"
            set_option "$word" "$1" && shift
            ;;
        *)
            [ "$action" = upload ] || die "unexpected \"$word\". A sweep's command follows --"
            set -- "$@" "$word"
            ;;
        esac
    done

    prepare
    case $action in
    upload) read_host && upload "$@" ;;
    sweep) read_host && sweep "$@" ;;
    esac
    flush
    [ "$gated" = no ] || gate_own_runs
    exit "$status"
}

# The last line, so that a download that was cut short runs nothing.
main "$@"
