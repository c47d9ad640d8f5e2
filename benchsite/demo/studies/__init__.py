"""Figures from published benchmark reports, most from January 2018, when Linux got page-table isolation."""

from importlib.resources import files

from apps.formats.source import Source

_PERCONA = "the Percona blog, “Does the Meltdown Fix Affect Performance for MySQL on Bare Metal?”"
_CALLAGHAN = "Mark Callaghan's blog, Small Datum"
_JYNUS = "the blog of @jynus"

# Each study's file name, what it measured, and its source.
STUDIES = {
    "mariadb-allocators": (
        "MariaDB before and after the Meltdown patch, with glibc malloc and with tcmalloc.",
        "the MariaDB blog, “Meltdown Vulnerability Impact On MariaDB Server”",
    ),
    "nuc-fileio": ("File I/O on kernel 4.8, and on 4.13 with page-table isolation off and on.", _CALLAGHAN),
    "nuc-sysbench": (
        "Sixteen sysbench workloads on two small machines, with and without the patch.",
        _CALLAGHAN,
    ),
    "percona-bare-metal": ("Percona Server on bare metal, before and after the Meltdown patch.", _PERCONA),
    "percona-syscalls": ("A loop of system calls, before and after the Meltdown patch.", _PERCONA),
    "myrocks-memory": (
        "The memory that MyRocks needs with jemalloc and with glibc malloc.",
        "Mark Callaghan, “MyRocks, malloc and fragmentation”",
    ),
    "desktop-pcid": ("Read-only load on a desktop, with page-table isolation and with PCID off.", _JYNUS),
    "desktop-load-data": ("Bulk load time on a desktop, before and after the Meltdown patch.", _JYNUS),
    "mysql-releases": (
        "Forty-two sysbench workloads on fourteen releases of MySQL.",
        "Mark Callaghan's repository mdcallag/mytools (feb24.bee.sysbench.my)",
    ),
}


def study_file(name: str) -> Source:
    return Source(files(__name__).joinpath(f"{name}.csv").read_bytes(), f"{name}.csv")


def write_up(name: str) -> tuple[str, str]:
    """A study's title and its text, which ends with the credit."""
    title, _, text = files(__name__).joinpath(f"{name}.md").read_text("utf-8").partition("\n\n")
    credit = f"The figures are from {STUDIES[name][1]}. The text and the charts are Benchsite's own."
    return title.removeprefix("# "), f"{text}\n{credit}\n"
