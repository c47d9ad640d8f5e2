"""Boot flags that control CPU mitigations, in one spelling and one order.

The names are those of Documentation/admin-guide/kernel-parameters.txt in Linux.
"""

import re
from collections.abc import Iterable, Mapping

# The flag that governs all others. A tag gives its value alone: `off`, not `mitigations=off`.
OVERALL = "mitigations"

# What `mitigations=off` turns off.
_GOVERNED = {
    "gather_data_sampling", "ibpb", "ibrs", "indirect_target_selection", "kvm.nx_huge_pages", "l1tf", "mds",
    "mmio_stale_data", "pti", "reg_file_data_sampling", "retbleed", "spec_rstack_overflow",
    "spec_store_bypass_disable", "spectre_bhb", "spectre_bhi", "spectre_v1", "spectre_v2", "spectre_v2_user",
    "srbds", "stf_barrier", "tsa", "tsx_async_abort", "vmscape",
}  # fmt: skip
# These set what a mitigation costs, or whether it is needed.
RELATED = {"invpcid", "kvm_intel.vmentry_l1d_flush", "l1d_flush", "pcid", "smt", "tsx"}
_NAMES = {OVERALL, *_GOVERNED, *RELATED}
_ARM_NAMES = {"kpti": "pti", "ssbd": "spec_store_bypass_disable"}
_VALUES = dict.fromkeys(("0", "n", "no", "false", "force-off"), "off")
_VALUES |= dict.fromkeys(("1", "y", "yes", "true", "force-on"), "on")
# The kernel takes those spellings from these flags only, and ignores `mitigations=0` or `pti=no`.
_BOOLEANS = ("kpti", "ssbd", "kvm.nx_huge_pages")
# Nor does every flag have a form with `no`.
_NEGATED = {
    "noibpb", "noibrs", "noinvpcid", "nopcid", "nopti", "nosmt", "nospec_store_bypass_disable",
    "nospectre_bhb", "nospectre_v1", "nospectre_v2", "no_stf_barrier",
}  # fmt: skip
# What the kernel does unasked, besides `auto`.
_DEFAULTS = {
    "indirect_target_selection=on", "invpcid=on", "l1tf=flush", "mds=full", "mmio_stale_data=full", "pcid=on",
    "reg_file_data_sampling=on", "smt=on", "spec_rstack_overflow=safe-ret", "spectre_bhi=on", "tsa=on",
    "tsx_async_abort=full", "vmscape=ibpb",
}  # fmt: skip
# The order of a tag: these, then the rest by name.
_FIRST = (OVERALL, "pti", "pcid")
_OVERALL_VALUE = re.compile(r"off|auto(,\w+)*", re.IGNORECASE)
# A comma separates flags, except inside a value such as `full,nosmt` or `prctl,ibpb`.
_SEPARATOR = re.compile(r"[,;]?\s+|[,;](?=[\w.-]+=|no(?!smt|_))")


def boot_flags(cmdline: str) -> dict[str, str]:
    """The mitigation flags of a kernel command line. The last of a name wins."""
    words = cmdline.split()
    # What follows `--` is for init.
    return _known_flags(filter(_is_obeyed, words[: words.index("--")] if "--" in words else words))


def without_defaults(flags: Mapping[str, str]) -> dict[str, str]:
    """Beside `mitigations=off`, a default switches its mitigation on again, and so stays."""
    if flags.get(OVERALL) == "off":
        return dict(flags)
    return {
        name: value for name, value in flags.items() if value != "auto" and f"{name}={value}" not in _DEFAULTS
    }


def tag_flags(tag: str) -> dict[str, str] | None:
    """The flags that a `mitigations` tag spells, or None if it is other text."""
    flags: dict[str, str] = {}
    for word in _SEPARATOR.split(tag.strip()):
        name, _, value = word.partition("=")
        if known := _known_flags([f"{OVERALL}={word}" if _OVERALL_VALUE.fullmatch(word) else word]):
            flags |= known
        elif name and value:
            flags[name] = value
        else:
            return None
    return flags


def as_cmdline(flags: Mapping[str, str]) -> str:
    names = [*(name for name in _FIRST if name in flags), *sorted(flags.keys() - _FIRST)]
    return " ".join(f"{name}={flags[name]}" for name in names)


def as_tag(flags: Mapping[str, str]) -> str:
    """Flags without those that change nothing. No flag at all is the kernel's `auto`."""
    overall = flags.get(OVERALL, "auto")
    implied = {(name, "off") for name in _GOVERNED} if overall == "off" else {(OVERALL, "auto")}
    tag = as_cmdline(dict(flags.items() - implied)) or "auto"
    return tag.removeprefix(f"{OVERALL}=") if _OVERALL_VALUE.fullmatch(overall) else tag


def normalise_mitigations(tag: str) -> str:
    """`nospectre_v2 nopti` is `pti=off spectre_v2=off`. Text that is not flags stays as it is."""
    flags = tag_flags(tag)
    return as_tag(flags) if flags else tag


def _is_obeyed(word: str) -> bool:
    name, _, value = word.replace('"', "").partition("=")
    if name.startswith("no"):
        return name.replace("-", "_") in _NEGATED
    if name == OVERALL:
        return value.islower() and bool(_OVERALL_VALUE.fullmatch(value))
    return name in _BOOLEANS or (word.islower() and value not in _VALUES)


def _known_flags(words: Iterable[str]) -> dict[str, str]:
    flags = {}
    for word in words:
        name, _, value = word.lower().replace('"', "").partition("=")
        name = name.replace("-", "_")
        if name.startswith("no"):
            name, value = name.removeprefix("no").lstrip("_"), "off"
        name = _ARM_NAMES.get(name, name)
        if name in _NAMES and value:
            flags[name] = _VALUES.get(value, value)
    return flags
