"""/proc/cpuinfo, on x86 and ARM."""

import re
from collections import defaultdict

from apps.inputs.errors import InputError

_LINE = re.compile(
    r"^(processor|model name|cpu|microcode|physical id|core id|flags|CPU implementer|CPU part)[ \t]*:(.*)",
    re.MULTILINE,
)
# ARM kernels print no model name, only these numbers (arch/arm64/include/asm/cputype.h in Linux).
_ARM_MODELS = {
    "0x41 0xd03": "ARM Cortex-A53",
    "0x41 0xd05": "ARM Cortex-A55",
    "0x41 0xd07": "ARM Cortex-A57",
    "0x41 0xd08": "ARM Cortex-A72",
    "0x41 0xd09": "ARM Cortex-A73",
    "0x41 0xd0a": "ARM Cortex-A75",
    "0x41 0xd0b": "ARM Cortex-A76",
    "0x41 0xd0c": "ARM Neoverse N1",
    "0x41 0xd40": "ARM Neoverse V1",
    "0x41 0xd41": "ARM Cortex-A78",
    "0x41 0xd49": "ARM Neoverse N2",
    "0x41 0xd4f": "ARM Neoverse V2",
    "0x41 0xd84": "ARM Neoverse V3",
    "0x41 0xd8e": "ARM Neoverse N3",
    "0x43 0x0a1": "Cavium ThunderX",
    "0x43 0x0af": "Cavium ThunderX2",
    "0x46 0x001": "Fujitsu A64FX",
    "0x48 0xd01": "HiSilicon TSV110",
    "0x6d 0xd49": "Microsoft Azure Cobalt 100",
    "0xc0 0xac3": "AmpereOne",
    "0xc0 0xac4": "AmpereOne A",
}


def read_cpuinfo(text: str) -> dict[str, str]:
    values: dict[str, list[str]] = defaultdict(list)
    for name, value in _LINE.findall(text):
        values[name].append(value.strip())
    if not values:
        raise InputError("it names no processor. Send the contents of /proc/cpuinfo")
    count = len(values["processor"])
    cores = len(set(zip(values["physical id"], values["core id"], strict=False))) or count
    return {
        "cpu_model": " + ".join(sorted(_arm_models(values) or set(values["model name"] or values["cpu"]))),
        "cpu_count": str(count or ""),
        "cpu_cores": str(cores or ""),
        "microcode": " ".join(sorted(set(values["microcode"]))),
        "pti": _pti(values["flags"]),
    }


def _arm_models(values: dict[str, list[str]]) -> set[str]:
    parts = map(" ".join, zip(values["CPU implementer"], values["CPU part"], strict=False))
    return {_ARM_MODELS.get(part, f"ARM {part}") for part in parts}


def _pti(flag_lines: list[str]) -> str:
    if not flag_lines:
        return ""
    # The backports to 4.4 and 4.9 call it kaiser.
    return "on" if {"pti", "kaiser"} & set(flag_lines[0].split()) else "off"
