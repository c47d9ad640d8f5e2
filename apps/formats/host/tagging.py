"""Tags that follow from host facts, and typed tags that contradict them."""

import re
from collections.abc import Mapping

from apps.formats.host.facts import ALLOCATORS
from apps.formats.host.mitigations import OVERALL, as_tag, boot_flags, normalise_mitigations, tag_flags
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
    flags = boot_flags(facts.get("mitigation_boot_flags", ""))
    reported = any(name.startswith("vulnerability.") for name in facts)
    pti = facts.get("pti")
    if pti == "off" and not reported and not flags:
        # Only /proc/cpuinfo spoke, and it reads the same where the processor needs no PTI.
        if () < _version(facts.get("kernel", "")) < FIRST_MITIGATED_KERNEL:
            return "none"
    elif pti == "on" or (pti == "off" and reported):
        flags["pti"] = pti
    return as_tag(flags) if flags or reported or "mitigation_boot_flags" in facts else ""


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
    real = {}
    if "mitigation_boot_flags" in facts:
        real = {OVERALL: "auto"} | boot_flags(facts["mitigation_boot_flags"])
    if "pti" in facts and typed.get("pti") != "auto":
        real["pti"] = "on" if facts["pti"] == "on" else "off"
    return any(real.get(name, value) != value for name, value in typed.items())


_CONTRADICTS = {"kernel": _other_kernel, "mitigations": _other_mitigations, "allocator": _other_allocator}
