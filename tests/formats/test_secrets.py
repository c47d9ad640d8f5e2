import csv
import io
import json

import pytest

from apps.formats.secrets import scrub
from apps.formats.source import Source
from tests.formats.tools.sample_files import readings, sample

# Each has `{}` where a password stands.
ECHOED = [
    "sysbench --mysql-password={} run",
    "sysbench --pgsql-password {} run",
    "sysbench --mysql-password='{} and more' run",
    'sysbench --mysql-password="{} and more" run',
    "PGPASSWORD={} pgbench",
    "export MYSQL_PWD={}",
    "pgbench 'host=db password={} dbname=b'",
    "pgbench postgresql://bench:{}@db:5432/b",
    "redis-benchmark -u redis://:{}@cache",
    "redis-benchmark -h cache -a {} -q",
    "memtier_benchmark -a {} -t 4",
    "memtier_benchmark --authenticate={}",
    "mysql -uroot -P3306 -p{} -e 'select 1'",
    "Command line: -p db.passwd={} -t",
    "jdbc:mysql://db/ycsb?user=me&password={}",
    "wrk -H 'Authorization: Bearer {}' http://shop",
    "AWS_SECRET_ACCESS_KEY={} ./bench",
    "Changed tpcc:pg_superuserpass from {0} to {0} for PostgreSQL",
    "Value {0} for tpcc:maria_pass is the same as existing value {0}, no change made",
    "diset tpcc mysql_pass {}",
    " mssqls_pass      = {}",
    'set password "{}" ;# Password for the MySQL user',
    '{{"authenticate": "{}", "port": 6379}}',
]
PASSWORD = "hun,t;er@2"


def scrubbed(text, encoding="utf-8"):
    return scrub(Source(text.encode(encoding))).decode(encoding)


@pytest.mark.parametrize("line", ECHOED)
def test_an_echoed_password_is_removed_from_a_log(line):
    log = sample("sysbench/cpu.log")
    masked = line.replace(" and more", "").format("***")
    assert scrubbed(f"{line.format(PASSWORD)}\n{log}") == f"{masked}\n{log}"


@pytest.mark.parametrize("line", ECHOED)
def test_json_stays_json(line):
    kept = json.loads(scrubbed(json.dumps({"command": line.format(PASSWORD), "next": "stays"})))
    assert kept["next"] == "stays"
    assert "hun" not in kept["command"]
    assert "er@2" not in kept["command"]


@pytest.mark.parametrize("password", ["hunter2", PASSWORD])
@pytest.mark.parametrize("line", ECHOED[:-1])
def test_a_table_keeps_its_cells(line, password):
    table = io.StringIO()
    csv.writer(table).writerows([["command", "qps"], [line.format(password), "5"]])
    _, (command, qps) = csv.reader(io.StringIO(scrubbed(table.getvalue())))
    assert qps == "5"
    assert "hun" not in command
    assert "er@2" not in command


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_rest_of_the_file_keeps_its_encoding(encoding):
    assert scrubbed("café\r\n--password=sésame x\r\n", encoding) == "café\r\n--password=*** x\r\n"


@pytest.mark.parametrize(
    "data",
    [
        b"BenchmarkHash/password=short-4 10 5 ns/op\n--- PASS: TestPassword\n",
        b"workload,qps\npassword,5\nbypass=on,6\n",
        b'{"command": "login --password=", "password": 5, "max_token": "512"}',
        b"wrk http://shop:8080/@me\nmysql -h db -P3306\n",
        b"\xff\xfe\x00\xd8broken",
        b"PK\x03\x04 password=inside-a-zip",
    ],
)
def test_a_file_without_passwords_is_left_as_it_is(data):
    assert scrub(Source(data)) == data


def test_a_password_does_not_reach_a_workload_name():
    text = sample("hyperfine/v1.json").replace("sleep", "mysql --password=hunter2")
    assert readings(scrubbed(text))[0].workload == "mysql --password=*** 0.01"
