# --- runner.sh ab: measures variants in turn, round after round, until the site has a verdict.

# The options before the first --variant are those of number 0, and hold for all.
set_variant_option() {
    if [ "$1" = --variant ]; then
        case $2 in '' | *"$NEWLINE"*) die "--variant takes a name of one line" ;; esac
        case $NEWLINE$variants in *"$NEWLINE$2$NEWLINE"*) die "there are two variants named $2" ;; esac
        variants=$variants$2$NEWLINE variant_count=$((variant_count + 1))
    else
        # The names are this script's own, and the value is not read again.
        eval "${1#--}_of_$variant_count=\$2"
    fi
}

choose_variant() {
    variant=$(printf '%s' "$variants" | sed -n "$1p")
    eval "start=\${start_of_$1-\$start_of_0} stop=\${stop_of_$1-\$stop_of_0}"
    eval "ready=\${ready_of_$1-\$ready_of_0} pidfile=\${pidfile_of_$1-\$pidfile_of_0}"
    export BENCHSITE_VARIANT="$variant" BENCHSITE_ROUND="$round"
}

check_ab() {
    [ $# -gt 0 ] || die "ab needs a command after --, which measures and prints the results"
    [ "$variant_count" -ge 2 ] || die "ab needs two variants or more, each as --variant NAME"
    study=$(field_or study "$study")
    [ -n "$study" ] || die "ab needs --study NAME"
    [ -z "$pid" ] || die "ab starts its own servers, so it takes --pidfile, not --pid"
    for name in round "$variant_tag" "tag.$variant_tag"; do
        [ -z "$(field_or "$name" '')" ] || die "ab sends $name itself"
    done
    [ "$max_rounds" -ge 1 ] && [ "$max_rounds" -le 100 ] || die "--max-rounds takes 1 to 100"
    case "$*" in
    *"{threads}"*) read_thread_list && [ -n "$thread_list" ] || die "{threads} needs --threads" ;;
    *) [ -z "$thread_list" ] || die "the command needs {threads}, such as --threads={threads}" ;;
    esac
    [ -z "$log" ] || true >>"$log" || die "cannot write to $log"
    turn=0
    while [ $((turn += 1)) -le "$variant_count" ]; do
        choose_variant "$turn"
        [ -z "$start" ] || [ -n "$stop$ready" ] ||
            die "$variant needs --stop, or --ready if its --start stays in the foreground"
    done
}

# Total, idle and stolen ticks of all processors.
cpu_ticks() { awk '/^cpu / { printf "%.0f %.0f %.0f\n", $2+$3+$4+$5+$6+$7+$8+$9, $5+$6, $9 }' /proc/stat 2>/dev/null; }

# Prints the fields for the host's load since the ticks $1.
load_fields() {
    [ "$send_host" = yes ] && [ -n "$1" ] || return 0
    echo "$1 $(cpu_ticks) $(cat /proc/loadavg)" | awk '{
        print "fact.host_load_average=" $7
        if ($4 > $1) printf "fact.host_busy_pct=%d\nfact.host_steal_pct=%d\n",
            100.5 - 100 * ($5 - $2 + $6 - $3) / ($4 - $1), 0.5 + 100 * ($6 - $3) / ($4 - $1)
    }'
}

# In the background, since a shell handles no signal while it waits for a command in the foreground.
run_variant_point() {
    for word; do
        shift
        fill "$word" threads "$threads" && fill "$filled" variant "$variant"
        set -- "$@" "$filled"
    done
    detached "$@" >"$work/output" 2>&1 </dev/null &
    benchmark=$!
    wait "$benchmark"
    ended=$?
    end_family "$benchmark"
    benchmark=
    [ -z "$log" ] || cat "$work/output" >>"$log"
    [ "$ended" -ne 0 ] || return 0
    tail -n 5 "$work/output" >&2
    die "the command failed with status $ended on $variant"
}

# Without --each, all the thread counts are one run. The server's memory goes with the last.
measure_variant() {
    start_server
    rm -rf "$work/host" && read_host
    left_points=$(echo "${thread_list:--}" | wc -w)
    for threads in ${thread_list:--}; do
        [ -n "$entry" ] || point_started=$(now) ticks=$(cpu_ticks)
        run_variant_point "$@"
        [ -n "$entry" ] || open_entry "started_at=$point_started" "study=$study" "round=$round" "tag.$variant_tag=$variant"
        { cat "$work/output" && echo; } >>"$entry/files/output.log" || die "cannot write to $spool"
        [ $((left_points -= 1)) -gt 0 ] || memory_field >>"$entry/fields"
        [ "$left_points" -eq 0 ] || [ "$each" = yes ] || continue
        [ "$each" = no ] || [ -z "$thread_list" ] || echo "concurrency=$threads" >>"$entry/fields"
        load_fields "$ticks" >>"$entry/fields"
        [ -z "$pid" ] || is_running "$pid" || die "the server of $variant ended during the benchmark"
        close_entry
    done
    stop_server || exit "$FAILED"
}

# Each round begins one variant later, so that each has every place equally often.
measure_round() {
    turn=0
    while [ "$turn" -lt "$variant_count" ]; do
        choose_variant $(((round - 1 + turn) % variant_count + 1))
        say "Round $round: $variant"
        measure_variant "$@"
        turn=$((turn + 1))
    done
}

ask_rounds() {
    call rounds/ --get --data-urlencode "study=$study" "$@"
}

ask_verdict() {
    case $variant_tag in run | commit | branch | tag.*) side=baseline.tag ;; *) side=baseline ;; esac
    ask_rounds --data-urlencode "$side.$variant_tag=$first_variant" ${metric:+--data-urlencode "metric=$metric"}
    state=$(strings_of state)
    [ "$state" != unjudged ] || die "more rounds would settle nothing. $(strings_of message)"
}

ab() {
    round=0 state=open began=$(date +%s) first_variant=${variants%%"$NEWLINE"*}
    check_ab "$@"
    trap 'exit 141' PIPE QUIT
    flush >/dev/null
    [ "$status" -eq 0 ] || exit "$status"
    ask_rounds
    round=$(sed -n 's/^{ *"last_round": *\([0-9]*\).*/\1/p' "$work/answer") rounds_run=0
    [ -n "$round" ] || die "$url did not answer as Benchsite does"
    [ "$round" -eq 0 ] || say "The study has rounds up to $round, and goes on from there."
    while [ "$state" = open ] && [ "$rounds_run" -lt "$max_rounds" ]; do
        [ "$rounds_run" -eq 0 ] || [ -z "$max_seconds" ] || [ $(($(date +%s) - began)) -lt "$max_seconds" ] || break
        round=$((round + 1)) rounds_run=$((rounds_run + 1)) status=0
        measure_round "$@"
        flush >/dev/null
        # While the site is down, the rounds go on and wait in the spool.
        case $status in 0) ask_verdict ;; "$KEPT") ;; *) exit "$status" ;; esac
    done
    [ "$status" -eq 0 ] || exit "$status"
    report_ab
}

report_ab() {
    strings_of report
    if [ "$state" = settled ]; then
        echo "After round $round, $(strings_of metric) is settled: $(strings_of verdict | tr _ ' ')."
    else
        echo "After round $round, $(strings_of metric) is not settled. Run this again to add rounds."
        fail_with "$UNSURE"
    fi
    strings_of url
    [ "$gated" = no ] || [ "$(strings_of verdict)" != regression ] || fail_with "$REGRESSION"
    exit "$status"
}
