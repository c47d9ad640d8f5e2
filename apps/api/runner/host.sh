# --- The facts of this host.

read_host() {
    mkdir "$work/host" || exit "$FAILED"
    [ -z "$pid" ] || [ -n "$(head -n 1 "/proc/$pid/maps" 2>/dev/null)" ] ||
        die "cannot read /proc/$pid/maps. Run as that process's user, or send -F allocator=NAME"
    read_settings
    [ "$send_host" = yes ] || return 0
    cpu=/sys/devices/system/cpu
    # A system that lacks one of these files just has one fact less.
    {
        uname -r >"$work/host/uname"
        cat /proc/cmdline >"$work/host/cmdline"
        cat /proc/cpuinfo >"$work/host/cpuinfo"
        grep MemTotal /proc/meminfo >"$work/host/meminfo"
        grep . "$cpu"/vulnerabilities/* /dev/null >"$work/host/vulnerabilities"
        cat "$cpu"/cpu*/cpufreq/scaling_governor >"$work/host/governor"
        cat "$cpu/smt/control" >"$work/host/smt"
        cat /sys/kernel/mm/transparent_hugepage/enabled >"$work/host/thp"
        cat /etc/os-release >"$work/host/os_release"
    } 2>/dev/null
    libraries >"$work/host/allocator"
}

# As one file, in which a form feed ends each of them.
read_settings() {
    printf '%s' "$settings_files" >"$work/settings-files"
    while IFS= read -r settings_file <&9; do
        { cat -- "$settings_file" && printf '\f'; } || die "cannot read $settings_file"
    done 9<"$work/settings-files" >"$work/host/settings"
}

# Prints the libraries in the order of loading, since the first malloc is the one in use.
# With no --pid, only those that this shell has preloaded.
libraries() {
    process=/proc/${pid:-$$}
    [ -r "$process/maps" ] || { printf '%s' "${LD_PRELOAD:-}" && return; }
    # Linux maps each library below those that it loaded before, unless a gap above has room for it.
    mapped=$(sort -r "$process/maps" | sed -n 's|.*/\([^/]*\.so[^/]*\)$|\1|p' | uniq)
    # A preload that failed is not mapped, and one that is a link is mapped under a longer name.
    {
        if [ -n "$pid" ]; then tr '\0' '\n' <"$process/environ" | sed -n 's/^LD_PRELOAD=//p'; else echo "${LD_PRELOAD:-}"; fi
        sed 's/#.*//' "$process/root/etc/ld.so.preload"
    } 2>/dev/null | tr ': ' '[\n*]' | sed -n 's|.*/||; s|\.so.*|.so|p' | while read -r preloaded; do
        printf '%s\n' "$mapped" | grep -F -- "$preloaded"
    done
    [ -z "$pid" ] || printf '%s\n' "$mapped"
}
