# --- Options, and the order of the work.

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
    --settings) settings_files=$settings_files$2$NEWLINE ;;
    --attach) attachments=$attachments$2$NEWLINE ;;
    --pattern) set_option -F "pattern=$2" ;;
    --git) git_dir=${2:-.} ;;
    --alert) need_number "$@" && alert=$2 ;;
    --resume) need_number "$@" && bisection=$2 ;;
    --good) good=$2 ;;
    --bad) bad=$2 ;;
    --workload) workload=$2 ;;
    --metric) metric=$2 ;;
    --concurrency) need_number "$@" && concurrency=$2 ;;
    --max-runs) need_number "$@" && max_runs=$2 ;;
    --variant | --start | --stop | --ready | --pidfile) set_variant_option "$@" ;;
    --study) study=$2 ;;
    --tag) variant_tag=$2 ;;
    --max-rounds) need_number "$@" && max_rounds=$2 ;;
    --max-seconds) need_number "$@" && max_seconds=$2 ;;
    --timeout) need_number "$@" && timeout=$2 ;;
    *) die "$1 is not an option. See runner.sh --help" ;;
    esac
}

prepare() {
    command -v curl >/dev/null || die "curl is not installed"
    case $url in http://?* | https://?*) ;; *) die "set BENCHSITE_URL, such as https://bench.example.org" ;; esac
    case $project in '' | *[!A-Za-z0-9_-]*) die "set BENCHSITE_PROJECT to the project's name" ;; esac
    case $token in '' | *[!A-Za-z0-9_-]*) die "set BENCHSITE_TOKEN to a token, bs_..." ;; esac
    project_url=${url%/}/api/v1/projects/$project/
    runs_url=${project_url}runs/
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
    trap '' HUP INT PIPE QUIT TERM
    stop_server
    [ -z "$tree" ] || in_git worktree remove --force --force "$tree"
    rm -rf "$work"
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
    settings_files='' attachments='' git_dir='' strict=false failures=''
    alert='' bisection='' good='' bad='' workload='' metric='' concurrency='' max_runs='' keep_build=no tree=''
    variants='' variant_count=0 variant_tag=variant study='' max_rounds=20 max_seconds='' timeout=300
    start='' stop='' ready='' pidfile='' started_variant=no starter='' benchmark=''
    # shellcheck disable=SC2034 # choose_variant reads them.
    start_of_0='' stop_of_0='' ready_of_0='' pidfile_of_0=''
    status=0 entries=0 entry='' own=''

    action=${1:-}
    case $action in
    upload | import | sweep | bisect | ab | flush) shift ;;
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
        --strict) gated=yes strict=true ;;
        --git)
            git_dir=.
            if [ "$left" -gt 0 ] && [ -d "$1" ]; then git_dir=$1 left=$((left - 1)) && shift; fi
            ;;
        --keep-build) keep_build=yes ;;
        --each) each=yes ;;
        --*=*) set_option "${word%%=*}" "${word#*=}" ;;
        -?*)
            [ $((left -= 1)) -ge 0 ] || die "$word is not an option, or lacks its value"
            set_option "$word" "$1" && shift
            ;;
        *)
            [ "$action" = upload ] || [ "$action" = import ] || die "unexpected \"$word\". The command follows --"
            set -- "$@" "$word"
            ;;
        esac
    done

    [ "$action" = ab ] || default_field study "$study"
    prepare
    case $action in
    upload) read_host && read_git && upload "$@" ;;
    import) send_host=no && read_host && read_git && import_folder "$@" ;;
    sweep) read_host && read_git && sweep "$@" ;;
    bisect) read_host && bisect "$@" ;;
    ab) read_git && ab "$@" ;;
    esac
    flush
    [ "$gated" = no ] || gate_own_runs
    exit "$status"
}

# The last line, so that a download that was cut short runs nothing.
main "$@"
