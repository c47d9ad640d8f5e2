# --- Calling the site, and reading its answers.

# Prints each string that the last answer has under the JSON key $1. Tags and facts may have any name, so they are
# passed over. Once a line is cut at its quotes, every second part is a string.
strings_of() {
    awk -v key="$1" '{
        gsub(/\\\\/, "\001"); gsub(/\\"/, "\002")
        parts = split($0, part, "\"")
        for (i = 2; i < parts; i += 2) {
            if (part[i] ~ /^(tags|facts)$/ && part[i + 1] ~ /^: ?[{]/) {
                while (i < parts && part[i + 1] !~ /[}]/) i += 2
            } else if (part[i] == key && part[i + 1] ~ /^: ?$/) {
                text = part[i + 2]
                gsub(/\\n/, "\n", text); gsub(/\002/, "\"", text); gsub(/\001/, "\\", text)
                print text
            }
        }
    }' "$work/answer"
}

# The same for a list of strings that hold no quotes.
list_of() {
    sed -n 's/.*"'"$1"'": *\[\(\("[^"]*",* *\)*\)\].*/\1/p' "$work/answer" | awk -F '"' '{ for (i = 2; i < NF; i += 2) print $i }'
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

# Calls its arguments, which print an HTTP status, until that is final.
with_retries() {
    tries=0 pause=1
    while code=$("$@") && is_passing "$code" && [ "$tries" -lt "$retries" ]; do
        say "The server is not ready ($code). Trying again in $pause s."
        sleep "$pause"
        tries=$((tries + 1)) pause=$((pause * 2 > MAX_PAUSE_SECONDS ? MAX_PAUSE_SECONDS : pause * 2))
    done
}
