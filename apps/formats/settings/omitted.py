"""The settings that are not kept: secrets, and values that change although nobody changed them."""

import re

from apps.inputs.secrets import kind_of, masked

# Besides those whose names say so. `user` holds a password in Redis, and a renamed command serves as one.
_SECRET = re.compile(
    r"user|rename_command|sentinel|.*(_pass|_auth|_filekey|passphrase_command|(rss|fastopen)_key|\.stable_secret)"
)
_OF_THE_SESSION = (
    "application_name error_count identity in_transaction insert_id last_gtid last_insert_id "
    "original_commit_timestamp pseudo_thread_id rand_seed[12] statement_id timestamp warning_count"
)
# A server that is started afresh for each run gets new ones.
_OF_THE_SERVER = (
    "(wsrep_)?gtid_(binlog_pos|binlog_state|current_pos|executed|owned|purged|seq_no|slave_pos) "
    "hostname report_(host|port) server_u?uid system_time_zone wsrep_(start_position|node_(name|address)) "
    "innodb_thread_sleep_delay (mysqlx_)?(port|socket) unixsocket unix_socket_directories "
    "(external_)?pid_?file logfile log_error (general|slow_query)_log_file log_slow_query_file "
    "(log_bin|relay_log)_(basename|index) (config|hba|ident)_file"
)
# Counters, random numbers, limits that follow the free memory at boot, and the devices of containers.
_OF_THE_KERNEL = (
    r"fs\.(aio_nr|dentry_state|file_nr|file_max|inode_nr|inode_state|quota\..*|binfmt_misc\..*|nfs\.nsm_.*) "
    r"fs\.\w+\.max_user_(watches|marks) dev\.cdrom\.info sunrpc\.transports user\.max_\w+ "
    r"kernel\.(hostname|osrelease|version|tainted|ns_last_pid|threads_max|pty\.nr) "
    r"kernel\.(perf_event_max_sample_rate|hung_task_(detect_count|warnings)) "
    r"kernel\.(random\.(boot_id|entropy_avail|uuid)|sched_domain\..*|spl\..*) "
    r"net\..*conntrack_count net\.ipv4\.udp_mem net\.\w+\.(conf|neigh)\.(?!all\.|default\.).* "
    r"vm\.(drop_caches|stat_refresh|(admin|user)_reserve_kbytes)"
)
_VOLATILE = re.compile("|".join(f"{_OF_THE_SESSION} {_OF_THE_SERVER} {_OF_THE_KERNEL}".split()))


def is_omitted(name: str, value: str) -> bool:
    """The name is in lower case, with `_` for `-`."""
    return (
        bool(_VOLATILE.fullmatch(name) or _SECRET.fullmatch(name) or kind_of(name)) or masked(value) != value
    )
