#!/bin/sh
# Benchsite's runner: uploads benchmark results with the facts of this host. Needs only curl.
set -u

# Exit statuses. 75 is EX_TEMPFAIL of sysexits.h.
REGRESSION=1 FAILED=2 UNSURE=3 KEPT=75
# The pause between tries doubles up to this.
MAX_PAUSE_SECONDS=30
NEWLINE='
'

say() { printf '%s\n' "$*" >&2; }
die() { say "runner.sh: $*"; exit "$FAILED"; }

# A time cut to seconds could lie before a run that was just stored. Where date knows no %N, a second passes first.
now() {
    case $(date +%N) in
    '' | *[!0-9]*) sleep 1 && date -u +%Y-%m-%dT%H:%M:%SZ ;;
    *) date -u +%Y-%m-%dT%H:%M:%S.%NZ ;;
    esac
}

# A regression outranks an error, which outranks a result that is merely late.
fail_with() { if [ "$status" -eq 0 ] || [ "$1" -lt "$status" ]; then status=$1; fi; }

need_number() {
    case $2 in '' | *[!0-9]* | 0?* | ??????????*) die "$1 takes a whole number, not \"$2\"" ;; esac
}

# Prints the value that -F gave the field $1, or else $2.
field_or() {
    given=$(printf '%s' "$fields" | sed -n "s/^$1=//p" | head -n 1)
    printf '%s' "${given:-$2}"
}

# Sets the field $1 to $2, unless -F gave it a value.
default_field() {
    [ -n "$2" ] && [ -z "$(field_or "$1" '')" ] || return 0
    fields=$(printf '%s' "$fields" | sed "/^$1=/d" && printf '%s=%s' "$1" "$2")$NEWLINE
}
