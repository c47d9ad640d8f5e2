# --- runner.sh bisect: measures the commits that the site asks for, until it names the one that caused a loss.

# Calls a route of the project, with retries. Any answer but a success ends the script.
call() {
    route=$1 tries=0
    shift
    while code=$(request --url "$project_url$route" "$@") && is_passing "$code" && [ "$tries" -lt "$retries" ]; do
        say "The server is not ready ($code). Trying again in $((tries += 1)) s."
        sleep "$tries"
    done
    case $code in 200 | 201) ;; *) die "$route answered $code. $(strings_of detail)" ;; esac
}

json_string() { printf '"%s"' "$(printf '%s' "$1" | sed 's/["\\]/\\&/g')"; }

# The body that starts the bisection. A merge counts as one commit.
describe_range() {
    if [ -n "$alert" ]; then
        call "alerts/$alert/"
        good=${good:-$(strings_of good)} bad=${bad:-$(strings_of bad)}
        [ -n "$good" ] && [ -n "$bad" ] || die "alert $alert names no range of commits. Add --good and --bad"
        printf '{"alert": %s' "$alert"
    else
        workload=${workload:-$(field_or workload '')}
        [ -n "$good" ] && [ -n "$workload" ] && [ -n "$metric" ] ||
            die "bisect needs --alert ID, or --good, --workload and --metric"
        printf '{"workload": %s, "metric": %s, "concurrency": %s, "tags": {' \
            "$(json_string "$workload")" "$(json_string "$metric")" "${concurrency:-null}"
        printf '%s' "$fields" | sed -nE 's/["\\]/\\&/g; s/^tag\.([^=]*)=(.+)/"\1": "\2"/p
            s/^(hardware|kernel|mitigations|allocator)=(.+)/"\1": "\2"/p' | paste -s -d , -
        printf '}'
    fi
    for name in "$good" "${bad:=HEAD}"; do
        commit_of "$name" >/dev/null || die "$git_dir lacks the commit $name. Try git fetch --unshallow"
    done
    good=$(commit_of "$good") bad=$(commit_of "$bad")
    if [ "$good" = "$bad" ] || ! in_git merge-base --is-ancestor "$good" "$bad"; then
        die "the good commit $good is not an ancestor of the bad one, $bad"
    fi
    printf ', "good": "%s", "check_good": true, "max_runs": %s, "commits": [' "$good" "${max_runs:-null}"
    in_git rev-list --first-parent --reverse "$good..$bad" | sed 's/.*/"&"/' | paste -s -d , -
    printf ']}'
}

# The same call finds the bisection that it started before, until that has ended.
start_bisection() {
    describe_range >"$work/range"
    marker=$spool/bisections/$({ echo "$project_url" && cat "$work/range"; } | cksum | tr ' ' -)
    if [ -s "$marker" ]; then
        bisection=$(cat "$marker")
        say "Resuming bisection $bisection."
        return
    fi
    call bisections/ --data-binary "@$work/range"
    strings_of message | sed 's/^/Warning: /' >&2
    bisection=$(sed -n 's/^{ *"id": *\([0-9]*\).*/\1/p' "$work/answer")
    { mkdir -p "$spool/bisections" && echo "$bisection" >"$marker"; } || die "cannot write to $spool"
    say "Started bisection $bisection. To resume it after a stop, run this again, or anywhere with --resume $bisection."
}

in_tree() { git -C "$tree" "$@" </dev/null; }

# What an earlier commit built is removed, so that it cannot be measured in this one's place.
check_out() {
    [ "$1" != "$checked_out" ] || return 0
    commit_of "$1" >/dev/null || die "$git_dir lacks the commit $1. Try git fetch"
    if [ -z "$tree" ]; then
        in_git worktree add --quiet --no-checkout --detach "$work/tree" "$1" || die "cannot make a work tree"
        tree=$work/tree
    fi
    in_tree checkout --quiet --force --detach "$1" || die "cannot check out $1"
    if [ "$keep_build" = no ]; then
        { in_tree clean -qffdx && in_tree submodule --quiet foreach --recursive git clean -qffdx; } || die "cannot clean $tree"
    fi
    checked_out=$1
}

# Runs the command in the work tree. A file that it names is the commit's own, or else a copy of the caller's:
# a script that goes to its own folder must find the commit there, not the caller's checkout.
run_in_tree() (
    folder=$tree/$(in_git rev-parse --show-prefix)
    mkdir -p "$folder" && in_tree submodule --quiet update --init --recursive --force || exit
    for word; do
        shift
        if [ -f "$word" ] && ! git -C "$folder" ls-files --error-unmatch -- "$word" >/dev/null 2>&1; then
            case $word in
            /*) ;;
            ../* | */../*) word=$PWD/$word ;;
            *) mkdir -p "$folder/$(dirname "./$word")" && cp -fp "./$word" "$folder/$word" || exit ;;
            esac
        fi
        set -- "$@" "$word"
    done
    cd "$folder" && exec "$@"
)

# Leaves what the command printed in $work/output.
measure() {
    check_out "$1"
    shift
    started=$(now)
    run_in_tree "$@" >"$work/output" 2>"$work/errors" </dev/null && worked=yes && return
    say "The command failed with status $?. It ended:"
    { tail -n 5 "$work/output" && tail -n 10 "$work/errors"; } >&2
    return 1
}

# Some tools, such as sysbench, name no workload. If the site would refuse the results so, they get the one it seeks.
name_workload() {
    [ -z "$workload" ] || return 0
    trial=$(request --url "$runs_url?dry_run=true&bisection=$bisection&commit=$checked_out" --data-binary "@$work/output")
    [ "$trial" != 400 ] || workload=$sought
}

send_measurement() {
    name_workload
    [ -z "$log" ] || cat "$work/errors" "$work/output" >>"$log"
    open_entry "started_at=$started" "bisection=$bisection" "commit=$checked_out" "workload=$workload"
    cp "$work/output" "$entry/files/output.log" || die "cannot write to $spool"
    close_entry
    flush >/dev/null
    [ "$status" -eq 0 ] || exit "$status"
}

bisect() {
    [ $# -gt 0 ] || die "bisect needs a command after --, which builds, measures and prints the results"
    [ -z "$(field_or commit '')$(field_or bisection '')" ] || die "bisect sends commit and bisection itself"
    git_dir=${git_dir:-.} marker='' checked_out='' worked=no
    need_repository
    flush >/dev/null
    [ "$status" -eq 0 ] || exit "$status"
    [ -n "$bisection" ] || start_bisection
    while call "bisections/$bisection/" && [ "$(strings_of state)" = running ]; do
        next=$(strings_of next) bad=$(strings_of bad) sought=$(strings_of workload)
        say "$(strings_of summary)"
        say "Measuring $(in_git log -1 --no-show-signature --format='%h %s' "$next" --)"
        if measure "$next" "$@"; then
            send_measurement
            continue
        fi
        # A command that works nowhere would skip every commit. The bad one is known to build.
        if [ "$worked" = no ]; then
            [ "$next" = "$bad" ] || say "Trying the command on the bad commit."
            if [ "$next" = "$bad" ] || ! measure "$bad" "$@"; then
                die "the command fails on the bad commit, so nothing was skipped. Mend it, and run this again"
            fi
            send_measurement
            call "bisections/$bisection/"
            [ "$(strings_of state)" = running ] || continue
        fi
        say "Skipping it."
        call "bisections/$bisection/skip/" --data-binary "{\"commit\": \"$next\"}"
    done
    [ -z "$marker" ] || rm -f "$marker"
    report_bisection
}

report_bisection() {
    strings_of summary
    culprit=$(strings_of culprit)
    [ -z "$culprit" ] || in_git --no-pager log -1 --no-show-signature --format='%H %s (%an)' "$culprit" --
    if [ -n "$culprit" ] && commit_of "$culprit^2" >/dev/null; then
        echo "It is a merge. To look inside, add --good $(in_git merge-base "$culprit^" "$culprit^2") --bad $(commit_of "$culprit^2")"
    fi
    strings_of url
    [ -n "$culprit" ] || fail_with "$UNSURE"
}
