import csv
import io
import json
from datetime import UTC, datetime

import pytest

from apps.formats.model import Limits
from apps.formats.secrets import scrub
from apps.formats.source import Source
from apps.formats.uploads import read_upload
from apps.inputs.errors import InputError
from apps.inputs.secrets import masked
from tests.formats.tools.sample_files import sample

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
    "TOKEN={} ./bench",
    "export GH_TOKEN={}",
    "SMTP_PASS={} CI=1",
    "./bench --api-key {} --size 4",
    "./bench --dsn root:{}@tcp(db:3306)/t",
    "CREATE USER sb IDENTIFIED BY '{}';",
    "ALTER USER sb IDENTIFIED WITH caching_sha2_password BY '{}';",
    r"+ mysql -e 'CREATE USER sb IDENTIFIED BY '\''{}'\''' db",
    "CREATE ROLE sb LOGIN PASSWORD '{}';",
    "SET PASSWORD FOR sb = PASSWORD('{}');",
    "sshpass -p {} ssh db",
    "curl -su me:{} http://shop",
    "curl -ume:{} http://shop",
    "ab -n 100 -c 4 -A me:{} http://shop/",
    "hey -a me:{} http://shop/",
    "go-tpc tpcc -U root -P 4000 -p {} run",
    "setenv GH_TOKEN {}",
    "ACL SETUSER bench on >{} +@all",
    "echo {} | sudo -S sysctl vm.drop_caches=3",
    "aws configure set aws_secret_access_key {}",
    "db2 connect to tpcc user me using {}",
    "sqlcmd -U sa -P {} -Q go",
    "mongosh -u me -p {} --quiet",
    "redis-cli config set requirepass {}",
    "<password>{}</password>",
    "wrk -H 'X-API-Key: {}' http://shop",
    '{{"authenticate": "{}", "port": 6379}}',
]
PASSWORD = "hun,t;er@2"


def scrubbed(text, encoding="utf-8"):
    return scrub(Source(text.encode(encoding))).data.decode(encoding)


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
        b"PWD=/home/me SORT_KEY=last_name MAX_TOKEN=512 first_pass=inline --token=none (using password: YES)\n",
        b"GET token: 85470.09 requests per second\nsort-benchmark -a quick\n",
        b"\xff\xfe\x00\xd8broken",
        b"PK\x03\x04 password=inside-a-zip",
    ],
)
def test_a_file_without_passwords_is_left_as_it_is(data):
    assert scrub(Source(data)).data == data


SECRET = "Zq7x0Kw9v"


@pytest.mark.parametrize(
    "line",
    [
        "mysql -uroot \\\n  -p{} db",
        "wrk -H 'Cookie: a=1; session={}' http://web/",
        "STRIPE_KEY={0} PASS='{0}' ./bench",
        "TOKEN_PROD={}",
        "https://store/blob?se=1&sig={}",
        "docker login -u me -p {} registry",
        "redis-cli -h cache AUTH {}",
        "curl -b session={} http://web/",
        "http://web/?token={}&size=4",
        "Server=db;Pwd={};Database=b",
        "git clone https://{0}{0}{0}@example.org/a.git",
        "pt-summary h=db,u=me,p={},P=3306",
        "sqlplus -s me/{}@db",
        '["--password", "{}"]',
        '"mysql.password"="{}"',
        "BenchmarkGet/token={}/size=1",
        "login (password={}, size=4)",
        "-----BEGIN PRIVATE KEY-----\n{0}{0}\n{0}\n-----END PRIVATE KEY-----",
        "echo ghp_{0}{0}{0}{0}",
        "echo eyJ{0}{0}.eyJ{0}{0}.{0}",
    ],
)
def test_a_secret_goes_and_the_lines_stay(line):
    text = line.format(SECRET)
    assert SECRET not in masked(text)
    assert masked(text).count("\n") == text.count("\n")
    assert masked(masked(text)) == masked(text)


@pytest.mark.parametrize(
    "name",
    [
        "http://web/?token={}&size=4",
        "Server=db;Pwd={};Database=b",
        "postgresql://me:{}@db/a@b",
        "BenchmarkGet/token={}/size=1",
        "login (size=4, password={})",
        "bench password={},size=4",
    ],
)
def test_what_follows_a_secret_stays(name):
    assert masked(name.format(SECRET)) == name.format("***")


def uploaded(content, **fields):
    text = content if isinstance(content, str) else json.dumps(content)
    return read_upload([Source(text.encode())], fields, Limits(), datetime(2030, 1, 1, tzinfo=UTC))


def tagged(name, *values):
    return [{"tags": {name: value}, "results": [{"metrics": {"qps": 5}}]} for value in values]


def named(*workloads):
    return {"results": [{"workload": workload, "metrics": {"qps": 5}} for workload in workloads]}


@pytest.mark.parametrize(
    ("name", "value"),
    [("authenticate", "trust"), ("password", "scram-sha-256"), ("token", "macaroon"), ("max_token", "512")],
)
def test_a_tag_that_names_a_variant_is_kept(name, value):
    assert uploaded(tagged(name, value)).runs[0].tags == {name: value}


@pytest.mark.parametrize(
    "name",
    ["Auth/apikey=revoked/size=1", "test_login[password=short]", "f (token=paged)", "./lex --token=word"],
)
def test_a_parameter_in_a_workloads_name_is_kept(name):
    assert [series.workload for series in uploaded(named(name)).runs[0].values] == [name]


@pytest.mark.parametrize(
    "content",
    [named("mysql -pone", "mysql -ptwo"), tagged("dsn", "pg://a:x@db", "pg://a:y@db"), tagged("token", SECRET, SECRET * 2)],
)  # fmt: skip
def test_names_that_masking_would_join_are_refused(content):
    with pytest.raises(InputError, match="differ only in what looks like a secret") as refusal:
        uploaded(content)
    assert "***" in str(refusal.value)


def test_a_tag_that_may_be_a_secret_or_a_variant_is_refused():
    with pytest.raises(InputError, match="password_kind"):
        uploaded(tagged("password", "swordfish"))


def test_masking_changes_no_value():
    (run,) = uploaded({"results": [{"metrics": {"password": "123456.5", "secret": "1234567"}}]}).runs
    assert [value.value for value in run.values.values()] == [123456.5, 1234567]


@pytest.mark.parametrize("field", ["tag.dsn", "workload", "commit", "branch", "base_branch", "hardware"])
def test_a_secret_in_a_field_is_stored_nowhere(field):
    assert SECRET not in repr(uploaded("qps\n5\n", **{field: f"postgresql://me:{SECRET}@db"}))


@pytest.mark.parametrize(
    "content",
    [
        sample("hyperfine/v1.json").replace("sleep", f"mysql --password={SECRET}"),
        sample("hyperfine/v1.json").replace("sleep", f"{'x' * 170} psql://me:{SECRET}@db {'y' * 50}"),
        sample("sysbench/cpu.log") + sample("failed/sysbench.log").replace("FATAL: ", f"FATAL: {'x' * 30} psql://me:{SECRET}{'y' * 30}@db "),
        {"facts": {"api_key": SECRET, "env": f"TOKEN={SECRET}"}, "results": [{"metrics": {"qps": 5}}]},
        f"token,qps\n{SECRET},5\n",
        f"echo bs_{SECRET.encode().hex():0<40}\n" + sample("sysbench/cpu.log"),
    ],
    ids=["name", "long name", "warning", "facts", "column", "own token"],
)  # fmt: skip
def test_a_secret_in_a_file_is_stored_nowhere(content):
    stored = repr(uploaded(content))
    assert SECRET[:4] not in stored
    assert SECRET.encode().hex() not in stored
