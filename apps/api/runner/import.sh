# --- runner.sh import. The folder is its own spool: the site knows what it has, so a second try adds the rest.

# Writes a line "BYTES ./PATH" for each file of $2, which is in $1.
list_files() {
    parent=$1
    (
        CDPATH='' cd -- "$1" || exit
        # tar would misread these two characters in a list of names.
        find -H "$2" -type l -print -o -type f \( -path '*\\*' -o -path "*$NEWLINE*" \) -print >"$work/odd"
        find -H "$2" -type f ! -path '*\\*' ! -path "*$NEWLINE*" -exec wc -c {} + >"$work/sizes"
    ) || die "cannot read all of $folder"
    LC_ALL=C grep -a '^ *[0-9][0-9]* \./' "$work/sizes" >"$work/batch" || die "there is no file in $folder"
}

# Asks the site to share out the files of $work/batch. $1 says whether they were too much for one upload.
ask_for_batches() {
    encoded=$(printf '%s' "$(field_or pattern '')" | od -An -v -tx1 | tr -d ' \n' | sed 's/../%&/g')
    with_retries request --url "${runs_url}batches/?halve=$1&pattern=$encoded" \
        --header 'Content-Type: text/plain' --data-binary "@$work/batch"
    [ "$code" = 200 ]
}

# Puts the batches of the last answer before those that wait. Each is a file of lines from $work/batch.
queue_batches() {
    plans=$((plans + 1))
    queue="$(cd "$work" && LC_ALL=C awk -v plan="$plans" 'NR == FNR { line[NR] = $0; next } /^[0-9]+ [0-9]+$/ {
        if ($1 != last) { close(name); last = $1; name = "batch-" plan "-" $1; printf "%s ", name }
        print line[$2] >name
    }' batch answer)$queue"
}

# shellcheck disable=SC2317,SC2329 # with_retries calls it.
post_batch() (
    cd "$work" || exit
    set -- --url "$runs_url" --form file=@batch.tar.gz
    while IFS= read -r field; do [ -z "$field" ] || set -- "$@" --form-string "$field"; done <import-fields
    [ ! -s host/settings ] || set -- "$@" --form settings=@host/settings
    for file in attach/*; do [ ! -f "$file" ] || set -- "$@" --form "attach=@$file"; done
    request "$@"
)

send_batch() {
    count=$(($(wc -l <"$work/batch")))
    LC_ALL=C sed 's/^ *[0-9]* //' "$work/batch" >"$work/paths"
    (CDPATH='' cd -- "$parent" && COPYFILE_DISABLE=1 tar -czf - -T "$work/paths") >"$work/batch.tar.gz" ||
        die "cannot pack the files of $folder"
    with_retries post_batch
    detail=$(strings_of detail)
    if [ "$code" = 413 ] && [ "$count" -gt 1 ]; then
        if ask_for_batches true; then queue_batches && return; fi
        detail=$(strings_of detail)
    fi
    sent=$((sent + count))
    case $code in
    200 | 201)
        grep -q '^{ *"runs":' "$work/answer" || die "$runs_url did not answer as Benchsite does"
        strings_of message | sed 's/^/Warning: /' >&2
        strings_of url | grep '/runs/[0-9][0-9]*/$' | tee -a "$work/own-urls"
        if [ "$code" = 201 ]; then outcome=stored; else outcome='nothing new'; fi
        if grep -q '"stored_before":' "$work/answer"; then outcome='a dry run' && cat "$work/answer"; fi
        say "[$sent/$total files] $outcome"
        ;;
    400 | 409 | 413 | 422)
        say "[$sent/$total files] $count refused ($code), from $(head -n 1 "$work/paths") on: $detail"
        fail_with "$FAILED"
        ;;
    *) die "not stored ($code). $detail Run the same import again: nothing is stored twice" ;;
    esac
}

import_folder() {
    [ $# -eq 1 ] || die "import takes one folder"
    folder=$1 queue='' plans=0 sent=0
    [ -d "$folder" ] || die "$folder is not a folder"
    command -v tar >/dev/null || die "tar is not installed"
    default_field notify false
    printf '%s' "$fields" >"$work/import-fields"
    copy_attachments "$work/attach"
    list_files "$folder" .
    if ! ask_for_batches false; then
        problem="($code) $(strings_of detail)"
        # The pattern may be that for an archive of the folder, whose paths start with the folder's name.
        whole=$(CDPATH='' cd -P -- "$folder" && pwd)
        if [ "$code" = 400 ] && [ "$whole" != / ]; then list_files "${whole%/*}/" "./${whole##*/}"; fi
        { [ "$code" = 400 ] && ask_for_batches false; } || die "$problem"
    fi
    sed -n 's/^# /Warning: /p' "$work/answer" >&2
    [ ! -s "$work/odd" ] || say "Warning: Links, and names with a backslash or a line break, were left out: $(head -n 1 "$work/odd")"
    total=$(grep -c '^[0-9][0-9]* [0-9][0-9]*$' "$work/answer") || die "$runs_url did not answer as Benchsite does"
    queue_batches
    while [ -n "$queue" ]; do
        mv "$work/${queue%% *}" "$work/batch" || exit "$FAILED"
        queue=${queue#* }
        send_batch
    done
}
