from pathlib import Path

import pytest

from apps.formats.settings import read_settings
from apps.inputs.errors import InputError, TooLargeError

SAMPLES = Path(__file__).parent / "samples"


def settings(text):
    facts, warnings = read_settings(text)
    assert not warnings
    return {name.removeprefix("setting."): value for name, value in facts.items()}


@pytest.mark.parametrize("name", ["psql-table.txt", "psql-unaligned.txt", "psql-expanded.txt", "psql.csv"])
def test_show_all_reads_the_same_in_each_form(name):
    assert settings((SAMPLES / name).read_text()) == {
        "archive_cleanup_command": "",
        "datestyle": "ISO, MDY",
        "log_line_prefix": "%m [%p]",
        "password_encryption": "scram-sha-256",
        "shared_buffers": "128MB",
    }


@pytest.mark.parametrize("name", ["redis-raw.txt", "redis-numbered.txt"])
@pytest.mark.parametrize("before", ["", "Warning: Using a password may not be safe.\n"])
def test_config_get_reads_the_same_in_each_form(name, before):
    expected = {"maxmemory": "0", "save": "", "appendfsync": "everysec", "dbfilename": "dump.rdb"}
    assert settings(before + (SAMPLES / name).read_text().replace("\n", " \r\n")) == expected


VARIABLES = {
    "init_connect": "",
    "ft_boolean_syntax": '+ -><()~*:""&|',
    "timestamp": "1735.7",
    "version_comment": "x",
}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("+----+----+\n| Variable_name | Value |\n+----+----+\n", "| {:20} | {:20} |\n"),
        ("mysql: [Warning] Using a password\r\nVariable_name\tValue\r\n", "{}\t{}\r\n"),
        ("", "{}\t{}\n"),
        ("", "****** 1. row ******\nVariable_name: {}\n        Value: {}\n"),
    ],
)
def test_show_variables_reads_the_same_in_each_form(header, row):
    text = header + "".join(row.format(*pair) for pair in VARIABLES.items())
    assert settings(text) == {name: value for name, value in VARIABLES.items() if name != "timestamp"}


def test_my_cnf_gives_the_servers_sections():
    text = """
        [client]
        max_allowed_packet = 1M
        [mysqld]  # the server
        innodb-buffer-pool-size = 1G
        innodb_buffer_pool_size=32G # the last wins
        skip-log-bin
        loose-rocksdb_block_size = "16k"
        ; sync_binlog = 1
        report-password = hunter2
        wsrep_sst_auth = sst:hunter2
        [mysqldump]
        quick
        [mariadb-10.11]
        thread_handling = pool-of-threads
    """
    assert settings(text) == {
        "innodb_buffer_pool_size": "32G",
        "skip_log_bin": "ON",
        "rocksdb_block_size": "16k",
        "thread_handling": "pool-of-threads",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("work_mem = 4MB\t\t# min 64kB\nlog_line_prefix = '%m | #''%p'  # x\nfsync off", {"work_mem": "4MB", "log_line_prefix": "%m | #'%p", "fsync": "off"}),
        ('save 900 1\nsave 60 100\nmaxmemory-policy noeviction\nrequirepass "x y"\nuser me on >pw', {"save": "900 1 60 100", "maxmemory_policy": "noeviction"}),
        ('save 900 1\nsave ""', {"save": ""}),
        ("sysctl: permission denied on key 'a'\nfs.file-nr = 1\t0\nnet.ipv4.tcp_rmem = 4096\t131072\nnet.ipv4.conf.veth1.tag = 0", {"net.ipv4.tcp_rmem": "4096 131072"}),
        ("[mysqld]\na=1\n[client]\nb=1\n\fvm.swappiness = 1\n\f", {"a": "1", "vm.swappiness": "1"}),
    ],
    ids=["postgresql.conf", "redis.conf", "no snapshots", "sysctl", "two files"],
)  # fmt: skip
def test_a_configuration_file_gives_its_values(text, expected):
    assert settings(text) == expected


@pytest.mark.parametrize("line", ["!includedir /etc/mysql/conf.d/", "<password>hunter2"])
def test_what_is_left_out_is_a_warning_that_quotes_nothing(line):
    facts, (warning,) = read_settings(f"a = 1\n{line}\n")
    assert facts == {"setting.a": "1"}
    assert "line 2" in warning.message
    assert line[-7:] not in warning.message


@pytest.mark.parametrize("text", ["/etc/my.cnf", "my.cnf", "requirepass\nhunter2\n", '{"a": 1}'])
def test_a_text_with_no_setting_is_refused(text):
    with pytest.raises(InputError, match="settings=@"):
        read_settings(text)


@pytest.mark.parametrize("text", ["# vm.swappiness = 60\n", "\f"])
def test_a_file_that_holds_no_setting_is_a_warning(text):
    assert "no setting" in read_settings(text)[1][0].message


def test_too_many_settings_are_refused():
    with pytest.raises(TooLargeError, match="3,000"):
        read_settings("".join(f"a{number} = 1\n" for number in range(3001)))


def test_a_change_at_the_end_of_a_long_value_shows():
    one, other = (settings(f"options = {'x' * 3000}{end}")["options"] for end in "12")
    assert one != other
    assert len(one) == 2000
