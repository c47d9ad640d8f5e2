"""Takes off the label that a remote shell, a container or a logger put before each line.

A label has no fixed form, so it is learnt: it is whatever stands before a text with which a tool starts
a line. Lines of the same form, with other numbers or another stream, then lose theirs too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

# What tools print at the start of a line, indentation aside. Each starts with literal text.
LINE_STARTS = (
    r"Running (?:the test with following|\S{1,20}+ test @)",
    r"transaction type: ",
    r"Run status group \d",
    r"Keys: ++\d++ bytes each",
    r"DB path: \[",
    r"\[OVERALL\], ",
    r"YCSB Client \d",
    r"Vuser \d++:",
    r"====== \S",
    *(rf"{test}: (?:rps=|[\w.,]++ requests per second)" for test in ("SET", "GET", "PING_INLINE", "INCR")),
    r"Type ++Ops/sec",
    r"goos: \w",
    r"Benchmark(?:\S++[ \t]++\d++[ \t]++[\d.,]++ ns/op| #?\d++: | ++(?:Time|Mode|\(\w++\)) )",
    r"# JMH ",
    r"Name \(time in ",
    r"r ++b ++swpd",
    r"running \d++ tests?\n",
    r"Benchmarking \S",
    r"\*\*{16} properties",
    r"Run finished, takes",
    r"Benchmark: ++\w++ \{com\.oltp",
    r"execution: local",
    r"iteration_duration\.",
    r"BenchmarkDotNet[ =]v\d",
    r"3;fio-",
    # The headers of tools' CSV, and the first line of their JSON.
    r'"(?:test","rps"|Benchmark","Mode"|(?:[SG]ET|PING_INLINE)","\d)',
    r"name,iterations,real_time",
    r"command,mean,stddev",
    r"\{(?=\n)",
)
MAX_LABEL_CHARS = 300
# More hosts than this are numbers that count something.
MAX_SOURCES = 256
_MAX_FORMS = 64
# Of each line start, only the first so many are looked at.
_MAX_LOOKS = 300
# One line that holds a tool's words is a remark about them, unless the file has hardly another.
_MIN_LINES = 3

_LINE_STARTS = [re.compile(pattern) for pattern in LINE_STARTS]
# Plain words are a sentence, and quotes belong to JSON or a table.
_LABEL = re.compile(r'(?![A-Za-z ]*+\Z)(?=.*?[\w|>])[^"]*[\s:|\]>]')
_MONTH_OR_DAY = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun"
_STREAM = r"(?i:(?:std)?(?:out|err)|debug|info|notice|warn(?:ing)?|error)"
# What may differ between two lines of one log, and what stands for it in the pattern of their label.
_VARYING = {
    r"\d++": r" *+\d++",
    r"[ \t]++": r"[ \t]*+",
    rf"\b(?:{_MONTH_OR_DAY})\b": "[A-Z][a-z][a-z]",
    rf"\b{_STREAM}\b": _STREAM,
}
_PIECE = re.compile("|".join(f"({pattern})" for pattern in _VARYING) + "|.")
# The parts of a label that can name a host: an address, or a word that is no time, level or stream.
_HOST = re.compile(
    rf"(?<![\w.])(?:\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?![\w.])|(?!(?:{_MONTH_OR_DAY}|{_STREAM})\b)[A-Za-z][\w./-]++)"
)
# As srun, mpirun and parallel number their tasks.
_RANK = re.compile(r"\s*+(?:(\d{1,4}):?\s*+|\[\d++,(\d++)\]<.*)")


def by_source(text: str) -> dict[str, str]:
    """The lines of each host, without their labels. A log of one source has it under no name.

    The text has a line feed before every line. Lines with no label go with the next line that has one.
    """
    forms = list(islice(_forms(text), _MAX_FORMS))
    if not forms:
        return {"": text}
    label = re.compile(rf"\n((?:{'|'.join(sorted(forms, key=len, reverse=True))}))[ \t]?")
    sources: defaultdict[str, list[str]] = defaultdict(list)
    done, previous, source = 0, "", ""
    for found in label.finditer(text):
        if found[1] != previous:
            previous, source = found[1], _source(found[1])
        end = text.find("\n", found.end())
        end = len(text) if end < 0 else end
        sources[source].append(f"{text[done : found.start()]}\n{text[found.end() : end]}")
        done = end
        if len(sources) > MAX_SOURCES:
            break
    counts_lines = all(name.isdecimal() and len(lines) == 1 for name, lines in sources.items())
    if counts_lines or not 1 < len(sources) <= MAX_SOURCES:
        return {"": label.sub("\n", text)}
    sources[source].append(text[done:])
    return {name: "".join(lines) + "\n" for name, lines in sources.items()}


def _forms(text: str) -> Iterator[str]:
    """The pattern of each kind of label."""
    tried: set[str] = set()
    least = min(_MIN_LINES, text.strip().count("\n") + 1)
    for pattern in _LINE_STARTS:
        for found in islice(pattern.finditer(text), _MAX_LOOKS):
            start = text.rfind("\n", max(found.start() - MAX_LABEL_CHARS, 0), found.start())
            label = text[start + 1 : found.start()] if start >= 0 else ""
            if not _LABEL.fullmatch(label) or (form := _form(label)) in tried or len(tried) >= _MAX_FORMS:
                continue
            tried.add(form)
            # An opening brace ends all sorts of lines, so the next line must have the label too.
            if found[0] == "{" and not re.compile(rf'\n{form}\s*+,?"').match(text, found.end()):
                continue
            if len(list(islice(re.finditer(rf"\n{form}", text), least))) == least:
                yield form


def _form(label: str) -> str:
    stand_ins = list(_VARYING.values())
    pieces = _PIECE.finditer(label.rstrip())
    form = "".join(stand_ins[one.lastindex - 1] if one.lastindex else re.escape(one[0]) for one in pieces)
    # So that the label `db` does not take the start of `dbus`.
    return form + (r"(?=\s|\Z)" if label.rstrip()[-1].isalnum() else "")


def _source(label: str) -> str:
    rank = _RANK.fullmatch(label)
    return (rank[1] or rank[2]) if rank else " ".join(_HOST.findall(label))
