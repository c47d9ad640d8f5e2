"""Tags that follow from host facts, and typed tags that contradict them."""

import re
from collections.abc import Mapping
from zlib import crc32

from apps.formats.host.facts import ALLOCATORS, MAX_FACT_CHARS
from apps.formats.host.mitigations import (
    OVERALL,
    as_tag,
    boot_flags,
    normalise_mitigations,
    tag_flags,
    without_defaults,
)
from apps.formats.host.vulnerabilities import flags_in_force, mitigated, reported_states
from apps.inputs.errors import quote
from apps.inputs.notices import Notice

# The first release with PTI and the list of vulnerabilities. An older kernel has them only if patched.
FIRST_MITIGATED_KERNEL = (4, 15)

_VERSION = re.compile(r"\d{1,9}(?:[.-]\d{1,9})+")
# What the usual words for a state of mitigations claim.
_WORDS = {"none": "pti=off", "on": "auto", "default": "auto"}
_MARKETING = re.compile(r"\((R|TM)\)| CPU\b| @ .*| \d+-Core| Processor\b", re.IGNORECASE)


def complete_tags(tags: Mapping[str, str], facts: Mapping[str, str]) -> tuple[dict[str, str], list[Notice]]:
    """The tags with those that are missing filled in. A typed tag is kept even where the facts deny it."""
    typed = {name: normalise_mitigations(tag) if name == "mitigations" else tag for name, tag in tags.items()}
    found = {
        "hardware": _hardware(facts),
        "kernel": facts.get("kernel", ""),
        "mitigations": _mitigations(facts),
        "allocator": facts.get("allocator", ""),
    }
    warnings = [
        Notice(
            "tag_contradicts_host",
            f"The tag {name} is {quote(typed[name])}, but the host reports {quote(found[name])}.",
        )
        for name, contradicts in _CONTRADICTS.items()
        if name in typed and found[name] and contradicts(typed[name], facts)
    ]
    return {name: tag for name, tag in found.items() if tag} | typed, warnings


def _hardware(facts: Mapping[str, str]) -> str:
    """With the cores, which tell a small virtual machine from a large one and do not move with `nosmt`."""
    model, cores = _MARKETING.sub("", facts.get("cpu_model", ""))[:150], facts.get("cpu_cores")
    return f"{model} ({cores} {'core' if cores == '1' else 'cores'})" if model and cores else model


def _mitigations(facts: Mapping[str, str]) -> str:
    flags, reported = _flags(facts), reported_states(facts)
    # Where only /proc/cpuinfo spoke, it reads the same for a processor that needs no PTI.
    unpatched = facts.get("pti") == "off" and not reported and not flags
    if unpatched and () < _version(facts.get("kernel", "")) < FIRST_MITIGATED_KERNEL:
        return "none"
    tag = as_tag(flags) if flags or reported or "mitigation_boot_flags" in facts else ""
    # A cloud's virtual machine can lack a dozen mitigations, and a tag has a limit.
    return tag if len(tag) <= MAX_FACT_CHARS else f"{tag[: MAX_FACT_CHARS - 9]} {crc32(tag.encode()):08x}"


def _flags(facts: Mapping[str, str]) -> dict[str, str]:
    """What the kernel reports wins over what it was asked for."""
    asked, states = boot_flags(facts.get("mitigation_boot_flags", "")), reported_states(facts)
    flags = flags_in_force(states, without_defaults(asked)) if states else without_defaults(asked)
    if facts.get("pti") == "on":
        flags["pti"] = "on"
    if smt := facts.get("smt"):
        flags.pop("smt", None)
        if smt in ("off", "forceoff"):
            flags["smt"] = "off"
    elif states and any("nosmt" in value for value in asked.values()):
        flags |= {"smt": "off"} if any("SMT disabled" in state for state in states.values()) else {}
    return flags


def _version(text: str) -> tuple[int, ...]:
    found = _VERSION.search(text)
    return tuple(map(int, re.split("[.-]", found[0]))) if found else ()


def _other_kernel(tag: str, facts: Mapping[str, str]) -> bool:
    """`4.4` and `4.4.0-109` both describe `4.4.0-109-generic`."""
    return any(typed != real for typed, real in zip(_version(tag), _version(facts["kernel"]), strict=False))


def _other_allocator(tag: str, facts: Mapping[str, str]) -> bool:
    named = [name for name in (*ALLOCATORS, "glibc", "musl") if name in tag.lower()]
    return bool(named) and facts["allocator"] not in named


def _other_mitigations(tag: str, facts: Mapping[str, str]) -> bool:
    typed = tag_flags(_WORDS.get(tag.lower(), tag)) or {}
    if typed.get(OVERALL) == "off":
        typed.setdefault("pti", "off")
    real, states = {}, reported_states(facts)
    if states or "mitigation_boot_flags" in facts:
        real = {OVERALL: "auto"} | _flags(facts)
    if states and typed.get(OVERALL, "").startswith("auto"):
        typed[OVERALL] = "auto"
    if any(typed.get(name) == "off" for name in mitigated(states)):
        return True
    if "pti" in facts and typed.get("pti") != "auto":
        real["pti"] = "on" if facts["pti"] == "on" else "off"
    return any(real.get(name, value) != value for name, value in typed.items())


_CONTRADICTS = {"kernel": _other_kernel, "mitigations": _other_mitigations, "allocator": _other_allocator}
