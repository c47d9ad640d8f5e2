# --- --attach: files that stay beside a run.

# Copies them into the folder $1. That is after the benchmark, which may have written them.
copy_attachments() {
    mkdir -p "$1" && printf '%s' "$attachments" >"$work/attachments" || exit "$FAILED"
    while IFS= read -r attached <&9; do
        # curl gives commas, semicolons and quotes in a file's name a meaning.
        copy=$1/$(printf '%.200s' "${attached##*/}" | LC_ALL=C tr ',;"\\\001-\037' '[_*]' | sed 's/^\./_/')
        # Files of several folders may have one name.
        while [ -e "$copy" ]; do copy=$1/_${copy##*/}; done
        # The result matters more than its attachment.
        if ! cat -- "$attached" >"$copy"; then
            rm -f "$copy"
            say "Cannot read $attached, so it is not attached."
            fail_with "$FAILED"
        fi
    done 9<"$work/attachments"
}
