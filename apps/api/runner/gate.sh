# --- --gate: waiting for the verdicts.

gate() {
    waited=0
    while code=$(request --url "$runs_url$1/gate/?strict=$strict") && is_passing "$code" && [ "$waited" -lt "$wait" ]; do
        sleep 1
        waited=$((waited + 1))
    done
    cat "$work/answer"
    case $code in
    200) ;;
    412) fail_with "$REGRESSION" ;;
    422) fail_with "$FAILED" ;;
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
