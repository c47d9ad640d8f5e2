"""The mitigations in force, from what the kernel reports under /sys/devices/system/cpu/vulnerabilities.

They are spelt as the boot flags that would bring them about, so that they compare with typed tags. The
reports are those of arch/x86/kernel/cpu/bugs.c and arch/arm64/kernel/proton-pack.c in Linux.
"""

import re
from collections.abc import Mapping

from apps.formats.host.mitigations import OVERALL, RELATED

PREFIX = "vulnerability."
NO_MICROCODE = "no-microcode"

# The others have the name of their flag.
_FLAG_OF = {"meltdown": "pti", "spec_store_bypass": "spec_store_bypass_disable"}
# The first only concerns a host of virtual machines, and nothing mitigates the second.
_NOT_SWITCHED = ("itlb_multihit", "old_microcode")
# These stand even with `mitigations=off`.
_PERMANENT = re.compile(
    r"Mitigation: (PTE Inversion|TSX disabled|SMT disabled|Microcode \(locked\)|CSV2|__user pointer)"
)
# Flags that pick another method than the kernel's own: the vulnerability, and the words that confirm it.
_METHODS = {
    "spectre_v2=on": ("spectre_v2", "always-on|forced"),
    "spectre_v2=retpoline": ("spectre_v2", "^Mitigation: [^;,]*([Rr]etpoline|LFENCE)"),
    "spectre_v2=retpoline,generic": ("spectre_v2", "^Mitigation: [^;,]*[Rr]etpoline"),
    "spectre_v2=retpoline,lfence": ("spectre_v2", "LFENCE"),
    "spectre_v2=retpoline,amd": ("spectre_v2", "LFENCE|AMD"),
    "spectre_v2=ibrs": ("spectre_v2", "^Mitigation: IBRS"),
    "spectre_v2=eibrs,retpoline": ("spectre_v2", r"IBRS \+ Retpolines"),
    "spectre_v2=eibrs,lfence": ("spectre_v2", r"IBRS \+ LFENCE"),
    "spectre_v2_user=on": ("spectre_v2", "always-on|forced"),
    "spectre_v2_user=off": ("spectre_v2", "^Mitigation.*IBPB: disabled"),
    "spec_store_bypass_disable=seccomp": ("spec_store_bypass", "seccomp"),
    "retbleed=ibpb": ("retbleed", "IBPB"),
    "retbleed=stuff": ("retbleed", "Stuffing"),
    "spec_rstack_overflow=ibpb": ("spec_rstack_overflow", "IBPB$"),
    "spec_rstack_overflow=ibpb-vmexit": ("spec_rstack_overflow", "VMEXIT"),
    "indirect_target_selection=stuff": ("indirect_target_selection", "Stuffing"),
    "gather_data_sampling=force": ("gather_data_sampling", "AVX disabled"),
    "tsa=user": ("tsa", "user/kernel"),
    "tsa=vm": ("tsa", "VM"),
    "l1tf=full": ("l1tf", "VMX: cache flushes"),
    "l1tf=full,force": ("l1tf", "VMX: cache flushes"),
    "l1tf=off": ("l1tf", "VMX: vulnerable"),
    "kvm.nx_huge_pages=off": ("itlb_multihit", "KVM: Vulnerable"),
}
# What a report shows whether or not a flag asked for it.
_SHOWN = {
    "spec_store_bypass_disable=on": ("spec_store_bypass", "Bypass disabled$"),
    "spectre_bhi=off": ("spectre_v2", "^Mitigation.*BHI: Vulnerable"),
    "spectre_bhb=off": ("spectre_v2", "but not BHB"),
}


def reported_states(facts: Mapping[str, str]) -> dict[str, str]:
    return {name.removeprefix(PREFIX): state for name, state in facts.items() if name.startswith(PREFIX)}


def mitigated(states: Mapping[str, str]) -> set[str]:
    """The flags of the mitigations that run and could be switched off."""
    return {
        flag
        for flag, state in _by_flag(states).items()
        if state.startswith("Mitigation") and not _PERMANENT.match(state)
    }


def flags_in_force(states: Mapping[str, str], asked: Mapping[str, str]) -> dict[str, str]:
    """A flag that was asked for counts only if the reports bear it out, or cannot show it."""
    flags = {name: value for name, value in asked.items() if name in RELATED}
    lacking = {
        flag: NO_MICROCODE if "no microcode" in state.lower() else "off"
        for flag, state in _by_flag(states).items()
        if state.startswith("Vulnerable")
    }
    all_off = len(lacking) > 1 or (lacking and asked.get(OVERALL) == "off")
    if all_off and not mitigated(states):
        return flags | {OVERALL: "off"}
    spelt = {f"{name}={value.removesuffix(',nosmt')}" for name, value in asked.items()}
    for flag, (vulnerability, words) in (_METHODS | _SHOWN).items():
        if (flag in spelt or flag in _SHOWN) and re.search(words, states.get(vulnerability, "")):
            name, _, flags[name] = flag.partition("=")
    return flags | lacking


def _by_flag(states: Mapping[str, str]) -> dict[str, str]:
    return {_FLAG_OF.get(name, name): state for name, state in states.items() if name not in _NOT_SWITCHED}
