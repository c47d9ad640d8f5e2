# --- The spool: every upload is written to disk first, and sent from there.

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

# Tells the site, with the upload $1, of a command that failed, so that its gate and the commit's status fail too.
note_failures() {
    [ -z "$failures" ] || grep -q '^failed=.' "$1/fields" && return
    { grep -v '^failed=' "$1/fields"; printf 'failed=%s\n' "$failures"; } >"$work/fields" && mv "$work/fields" "$1/fields"
}

close_entry() {
    note_failures "$entry"
    copy_attachments "$entry/attach"
    mv "$entry" "$spool/waiting/" || die "cannot write to $spool"
    own="$own $key" entry=
}

# shellcheck disable=SC2317,SC2329 # with_retries calls it.
post() (
    cd "$spool/waiting/$1" 2>/dev/null || { echo gone; exit; }
    set -- --header "Idempotency-Key: $1" --url "$runs_url"
    while IFS= read -r field; do set -- "$@" --form-string "$field"; done <fields
    for file in host/*; do
        case $file in host/settings) field=settings ;; *) field=host.${file#host/} ;; esac
        [ ! -s "$file" ] || set -- "$@" --form "$field=@$file"
    done
    for file in files/*; do set -- "$@" --form "file=@$file"; done
    for file in attach/*; do [ ! -f "$file" ] || set -- "$@" --form "attach=@$file"; done
    request "$@"
)

# Sends this project's waiting uploads, oldest first. Another call may be sending them too, which is safe.
flush() {
    for waiting in "$spool"/waiting/*; do
        [ "$(cat "$waiting/url" 2>/dev/null)" = "$runs_url" ] || continue
        key=${waiting##*/}
        with_retries post "$key"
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
