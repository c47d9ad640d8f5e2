# --- runner.sh upload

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
