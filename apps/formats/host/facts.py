"""The `host.*` fields of an upload, read into facts."""

import re
from collections.abc import Callable, Mapping

from apps.formats.host.cpuinfo import read_cpuinfo
from apps.formats.host.mitigations import OVERALL, as_cmdline, boot_flags
from apps.inputs.errors import InputError, TooLargeError, located, quote

# /proc/cpuinfo takes under 2 KiB a processor, so this is enough for 2,000 of them.
MAX_FIELD_CHARS = 4 * 2**20
# Longer than any line that the kernel prints of a vulnerability.
MAX_FACT_CHARS = 200
# Linux lists about 20.
MAX_VULNERABILITIES = 50
NO_FLAGS = "none"
NOT_AFFECTED = "not affected"
# Those that take the place of the C library's malloc.
ALLOCATORS = ("jemalloc", "tcmalloc", "mimalloc", "snmalloc", "rpmalloc", "tbbmalloc", "hoard", "scudo")

_VULNERABILITY = re.compile(r"^(?:/\S*/|\./)?(\w{1,40}):(.+)", re.MULTILINE)
# A file's name, not a folder's. Without its proxy, tbbmalloc serves only the code that calls it by name.
_ALLOCATOR = re.compile(rf"lib(?!tbbmalloc(?!_proxy))({'|'.join(ALLOCATORS)})[\w.+-]{{0,100}}+(?!/)")
_C_LIBRARIES = {"musl": re.compile(r"ld-musl[\w.-]*"), "glibc": re.compile(r"libc(\.so\.6|-2\.\d+\.so)")}
_NOT_LOADED = ("cannot be preloaded", "=> not found")
_MAPPING = re.compile(r"[0-9a-f]+-[0-9a-f]+ [r-][w-][x-][ps] ")


def read_facts(fields: Mapping[str, str]) -> dict[str, str]:
    """Facts from the fields in HOST_FIELDS. What a field does not say is left out."""
    facts: dict[str, str] = {}
    for name, read in _READERS.items():
        text = fields.get(name, "")
        if len(text) > MAX_FIELD_CHARS:
            raise TooLargeError(f"host.{name} is longer than {MAX_FIELD_CHARS:,} characters")
        with located(f"host.{name}"):
            facts |= read(text.strip()) if text.strip() else {}
    facts["pti"] = _pti(facts, boot_flags(fields.get("cmdline", "")))
    return {name: line for name, value in facts.items() if (line := _one_line(value))}


def _one_line(value: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in value[:MAX_FACT_CHARS]).split())


def _pti(facts: Mapping[str, str], flags: Mapping[str, str]) -> str:
    """What the kernel reports wins over what it was asked for."""
    meltdown, by_cpu_flag = facts.get("vulnerability.meltdown", ""), facts.get("pti", "")
    asked = flags.get("pti", "off" if flags.get(OVERALL) == "off" else "")
    if by_cpu_flag == "on" or meltdown.startswith("Mitigation: PTI"):
        return "on"
    if meltdown.startswith("Vulnerable"):
        return "off"
    if meltdown.startswith("Not affected"):
        return "on" if asked == "on" and not by_cpu_flag else NOT_AFFECTED
    return by_cpu_flag or (asked if asked in ("on", "off") else "")


def _uname(text: str) -> dict[str, str]:
    # Also finds it in `uname -a` and /proc/version.
    if release := re.search(r"(?<!\S)\d+\.\d+\S*", text):
        return {"kernel": release[0]}
    raise InputError(f"{quote(text)} holds no kernel version. Send the output of uname -r")


def _cmdline(text: str) -> dict[str, str]:
    # The rest of the line is not kept: it may hold secrets, and it differs from disk to disk.
    return {"mitigation_boot_flags": as_cmdline(boot_flags(text)) or NO_FLAGS}


def _vulnerabilities(text: str) -> dict[str, str]:
    states = {name: state.strip() for name, state in _VULNERABILITY.findall(text) if name != "grep"}
    if len(states) > MAX_VULNERABILITIES or not (states or text.startswith("grep:")):
        raise InputError("send the output of grep -r . /sys/devices/system/cpu/vulnerabilities")
    return {f"vulnerability.{name}": states[name] for name in sorted(states)}


def _allocator(text: str) -> dict[str, str]:
    """The first allocator that was loaded is the one whose malloc is called."""
    lines = [line for line in text.splitlines() if not any(words in line for words in _NOT_LOADED)]
    # Linux maps each library below those that it loaded before.
    text = "\n".join(reversed(lines) if _MAPPING.match(text) else lines)
    if library := _ALLOCATOR.search(text):
        return {"allocator": library[1], "allocator_library": library[0]}
    for name, pattern in _C_LIBRARIES.items():
        if library := pattern.search(text):
            return {"allocator": name, "allocator_library": library[0]}
    return {}


def _governor(text: str) -> dict[str, str]:
    return {"governor": " ".join(sorted(set(text.split())))}


def _thp(text: str) -> dict[str, str]:
    chosen = re.search(r"\[(\w+)\]", text)
    return {"transparent_hugepages": chosen[1] if chosen else text}


def _meminfo(text: str) -> dict[str, str]:
    # Whole GiB, since the exact figure moves with every kernel.
    total = re.search(r"MemTotal: *(\d{1,15}) kB", text)
    return {"memory_gib": str(round(int(total[1]) / 2**20))} if total else {}


def _os_release(text: str) -> dict[str, str]:
    name = re.search(r"^PRETTY_NAME=(.*)", text, re.MULTILINE)
    return {"os": name[1].strip("\"'\r")} if name else {}


_READERS: dict[str, Callable[[str], dict[str, str]]] = {
    "uname": _uname,
    "cmdline": _cmdline,
    "cpuinfo": read_cpuinfo,
    "vulnerabilities": _vulnerabilities,
    "allocator": _allocator,
    "governor": _governor,
    "thp": _thp,
    "smt": lambda text: {"smt": text},
    "meminfo": _meminfo,
    "os_release": _os_release,
}
HOST_FIELDS = tuple(_READERS)
