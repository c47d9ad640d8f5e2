"""Guesses a pattern from paths. What differs between them gets a placeholder, so no set-ups are joined."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import count, takewhile

from apps.formats.folders.patterns import Pattern
from apps.inputs.errors import InputError

# One file of each kind of name is looked into, for the commonest kinds.
MAX_KINDS = 200
# Beside this share of the logs, a few with odd names of their own are left out of the pattern.
NEARLY_ALL = 0.9
# The first field is taken whose expression finds all the names.
_FIELDS = {
    "started_at": r"^20\d\d-\d\d-\d\d$",
    "commit": r"^(?=.*[a-f])(?=.*\d)[0-9a-f]{7,40}$",
    "allocator": r"^(glibc|libc|system|default|hoard|\w*malloc)[-\d.]*$",
    "kernel": r"^(linux|kernel)|^\d\.\d+\.\d+-\d+",
    "tag.database": r"maria|mysql|percona|postgres|^pg|rocks|redis|valkey|mongo|sqlite|tidb|aurora|innodb",
    "tag.version": r"^v?\d+\.\d+",
    "workload": r"^(oltp|tpc|workload|point|range|read|write|select|insert|update|delete|scan|r[ow]$)",
}
# A dot within a version parts nothing.
_DOT = re.compile(r"(?<!\d)\.|\.(?!\d)")
_LABELS = "threads?|thr|t|nt|clients?|conns?|c|dop|jobs|j|vu|run|rep|repeat|r|try|iter|round"
_NUMBERED = re.compile(
    rf"(?:(?P<head>.+?)(?P<gap>[-_.]))??(?P<label>(?:{_LABELS})[-_=]?)?(?P<n>[0-9]{{1,9}})(?P<tail>[-_]?[a-z]*)"
)
_REPEAT_LABEL = re.compile(r"r|try|iter")
_LEVEL_TAIL = re.compile(r"([-_]?(t|thr|threads?|c|clients?|conns?))?")
_NOT_RESULTS = re.compile(r"(?i)(^|/)(\.|readme)|\.(md|cnf|conf|sh|py|png|svg|pdf|html|err|sql|ya?ml)$")


def by_its_name(path: str) -> bool:
    """Whether a file may hold results, for when its content is not at hand."""
    return not _NOT_RESULTS.search(path)


def propose(paths: Collection[str], holds_results: Callable[[str], bool]) -> str:
    """Empty if no file holds results."""
    kinds = defaultdict(list)
    for path in paths:
        kinds[re.sub(r"\d+", "0", path.rpartition("/")[2])].append(path)
    commonest = sorted(kinds.values(), key=len, reverse=True)[:MAX_KINDS]
    logs = [path for kind in commonest if any(map(holds_results, {kind[0], kind[-1]})) for path in kind]
    if not logs:
        return ""
    logs = _without_strays(logs)
    *folders, names = zip(*(path.split("/") for path in logs), strict=True)
    for finely in (True, False):
        namer = _Namer()
        parts = [namer.piece(set(column)) if len(set(column)) > 1 else "*" for column in folders]
        text = "/".join([*parts, namer.file(set(names)) if finely else namer.field(set(names), "workload")])
        with suppress(InputError):
            if all(map(Pattern(text).match, logs)) or "{" not in text:
                return text
    return ""


def _without_strays(logs: Sequence[str]) -> list[str]:
    """Those at the commonest depth; and of them, where nearly all names have as many parts, only those."""
    depth = Counter(path.count("/") for path in logs).most_common(1)[0][0]
    parts = {path: len(_DOT.split(path.rpartition("/")[2])) for path in logs if path.count("/") == depth}
    usual, times = Counter(parts.values()).most_common(1)[0]
    odd_names = {path.rpartition("/")[2] for path, size in parts.items() if size != usual}
    are_strays = times >= NEARLY_ALL * len(parts) and len(odd_names) == len(parts) - times
    return [path for path, size in parts.items() if size == usual or not are_strays]


class _Namer:
    """Gives each field to one placeholder."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def file(self, names: set[str]) -> str:
        split = [_DOT.split(name) for name in names]
        if len(set(map(len, split))) == 1:
            columns = [set(column) for column in zip(*split, strict=True)]
            ending = ["*"] if columns[1:] and _are_endings(columns[-1]) else []
            return ".".join(
                [self.piece(one, "workload") for one in columns[: -1 if ending else None]] + ending
            )
        room = min(map(len, split)) - 1
        start = _shared([pieces[:room] for pieces in split])
        end = _shared([pieces[::-1][: room - len(start)] for pieces in split])[::-1]
        middles = {".".join(pieces[len(start) : len(pieces) - len(end)]) for pieces in split}
        return ".".join([*map(_literal, start), self.piece(middles, "workload"), *map(_literal, end)])

    def piece(self, texts: set[str], otherwise: str = "tag.variant") -> str:
        if len(texts) == 1:
            return _literal(min(texts))
        return self._numbered(texts, otherwise) or self.field(texts, otherwise)

    def field(self, texts: set[str], otherwise: str) -> str:
        fitting = [name for name, sign in _FIELDS.items() if all(re.search(sign, t.lower()) for t in texts)]
        return self._placeholder(*fitting, otherwise)

    def _numbered(self, texts: set[str], otherwise: str) -> str:
        """For names that all end in a number of threads or of a repeat, such as `reads_t64` or `run2`."""
        found = [match for text in texts if (match := _NUMBERED.fullmatch(text))]
        shapes = {(one["gap"] or "", one["label"] or "", one["tail"]) for one in found}
        if len(found) < len(texts) or len(shapes) > 1:
            return ""
        ((gap, label, tail),) = shapes
        heads, numbers = {one["head"] or "" for one in found}, {int(one["n"]) for one in found}
        is_release = any(re.search(rf"\d$|{_FIELDS['tag.database']}", head.lower()) for head in heads)
        if not _LEVEL_TAIL.fullmatch(tail) or (is_release and not label + tail):
            return ""
        head = self.piece(heads, otherwise) if gap else ""
        if _REPEAT_LABEL.match(label):
            number = "*"
        elif label + tail or (max(numbers) <= 10_000 and numbers != set(range(1, max(3, len(numbers)) + 1))):
            number = self._placeholder("concurrency")
        else:
            number = self._placeholder("tag.number")
        return f"{head}{gap}{label}{number}{tail}"

    def _placeholder(self, *wanted: str) -> str:
        name = next((name for name in (*wanted, "tag.variant") if name not in self._taken), "")
        name = name or next(spare for n in count(2) if (spare := f"tag.variant{n}") not in self._taken)
        self._taken.add(name)
        return f"{{{name}}}"


def _are_endings(texts: set[str]) -> bool:
    return len(texts) > 1 and texts <= {"log", "txt", "out", "json", "csv"}


def _shared(lists: Sequence[list[str]]) -> list[str]:
    """The pieces that all of them start with."""
    return [
        column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*lists, strict=False))
    ]


def _literal(text: str) -> str:
    return re.sub(r"[{}*]+", "*", text)
