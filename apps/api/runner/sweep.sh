# --- runner.sh sweep

# Sets $filled to the word $1, with $3 for each {$2}.
fill() {
    filled='' unfilled=$1
    while [ "${unfilled#*"{$2}"}" != "$unfilled" ]; do
        filled=$filled${unfilled%%"{$2}"*}$3 unfilled=${unfilled#*"{$2}"}
    done
    filled=$filled$unfilled
}

read_thread_list() {
    case $thread_list in *[!0-9,\ ]*) die "--threads takes numbers such as 1,2,4, not \"$thread_list\"" ;; esac
    thread_list=$(echo "$thread_list" | tr , ' ' | sed 's/^ *//')
}

# Runs the command with $threads for each {threads}. No shell reads its words again.
run_point() {
    for word; do
        shift
        fill "$word" threads "$threads"
        set -- "$@" "$filled"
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
    read_thread_list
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
                ended=$?
                failures=${failures:-"The command failed with status $ended at $threads threads."}
                say "The command failed with status $ended, so this point is left out. It ended:"
                tail -n 5 "$work/output" >&2
                fail_with "$FAILED"
            fi
        done
    done
    [ -z "$entry" ] || close_entry
    # With --each, a command may have failed after the last output was queued.
    [ -z "$own" ] || [ ! -d "$spool/waiting/$key" ] || note_failures "$spool/waiting/$key"
}
