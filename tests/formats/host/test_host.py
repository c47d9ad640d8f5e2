from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats.host import HOST_FIELDS, complete_tags, normalise_mitigations, read_facts
from apps.inputs.errors import InputError
from apps.inputs.validation import plain


def x86(flags="fpu pcid", threads=4):
    return "\n".join(
        f"processor\t: {n}\ncpu family\t: 6\nmodel name\t: Intel(R) Xeon(R) CPU E5-2683 v3 @ 2.00GHz\nmicrocode\t: 0x3b\n"
        f"cpu MHz\t\t: {1200 + n}.0\nphysical id\t: 0\ncore id\t\t: {n % 2}\nflags\t\t: {flags}\n"
        for n in range(threads)
    )


def meltdown(state):
    return f"/sys/devices/system/cpu/vulnerabilities/meltdown:{state}\n"


def tags_of(**fields):
    return complete_tags({}, read_facts(fields))[0]


def test_an_x86_host_gives_facts_and_tags():
    facts = read_facts(
        {
            "uname": "Linux box 6.1.0-18-amd64 #1 SMP x86_64\n",
            "cmdline": "root=UUID=1 ro nospectre_v2 password=hunter2 -- nopti",
            "cpuinfo": x86("fpu pti"),
            "vulnerabilities": meltdown("Mitigation: PTI") + "./spectre_v2:Vulnerable, IBPB: disabled\r\n",
            "allocator": "libc.so.6\nlibjemalloc.so.2\n",
            "governor": "powersave\nperformance\npowersave\n",
            "thp": "always [madvise] never\n",
            "smt": "on\n",
            "meminfo": "MemTotal:       16314372 kB\n",
            "os_release": 'NAME=Debian\nPRETTY_NAME="Debian 12"\n',
        }
    )
    assert facts == {
        "kernel": "6.1.0-18-amd64",
        "mitigation_boot_flags": "spectre_v2=off",
        "cpu_model": "Intel(R) Xeon(R) CPU E5-2683 v3 @ 2.00GHz",
        "cpu_count": "4",
        "cpu_cores": "2",
        "microcode": "0x3b",
        "pti": "on",
        "vulnerability.meltdown": "Mitigation: PTI",
        "vulnerability.spectre_v2": "Vulnerable, IBPB: disabled",
        "allocator": "jemalloc",
        "allocator_library": "libjemalloc.so.2",
        "governor": "performance powersave",
        "transparent_hugepages": "madvise",
        "smt": "on",
        "memory_gib": "16",
        "os": "Debian 12",
    }
    assert complete_tags({}, facts) == (
        {"hardware": "Intel Xeon E5-2683 v3 (2 cores)", "kernel": "6.1.0-18-amd64", "mitigations": "pti=on spectre_v2=off", "allocator": "jemalloc"},
        [],
    )  # fmt: skip


def test_an_arm_host_is_named_by_its_part_numbers():
    cpuinfo = "".join(f"processor\t: {n}\nCPU implementer\t: 0x41\nCPU part\t: {part}\n\n" for n, part in enumerate(["0xd0c", "0xfff"]))  # fmt: skip
    assert tags_of(cpuinfo=cpuinfo, cmdline="kpti=0 ssbd=force-off") == {
        "hardware": "ARM 0x41 0xfff + ARM Neoverse N1 (2 cores)",
        "mitigations": "pti=off spec_store_bypass_disable=off",
    }


def test_turning_smt_off_leaves_the_hardware_the_same():
    assert tags_of(cpuinfo=x86(threads=4))["hardware"] == tags_of(cpuinfo=x86(threads=2))["hardware"]


@pytest.mark.parametrize(
    ("fields", "tag"),
    [
        ({"uname": "4.4.0-104", "cmdline": "ro", "cpuinfo": x86(), "vulnerabilities": "grep: no such file"}, "none"),
        ({"uname": "4.4.0-109", "cmdline": "ro", "cpuinfo": x86("kaiser")}, "pti=on"),
        ({"uname": "4.9.0-5", "cmdline": "ro nopcid", "cpuinfo": x86("kaiser")}, "pti=on pcid=off"),
        ({"uname": "4.13.0-26", "cmdline": "nopti", "cpuinfo": x86()}, "pti=off"),
        ({"uname": "6.8.0", "cmdline": "ro", "cpuinfo": x86()}, "auto"),
        ({"cmdline": "ro", "cpuinfo": x86(), "vulnerabilities": meltdown("Not affected")}, "auto"),
        ({"cmdline": "pti=on", "cpuinfo": x86("pti"), "vulnerabilities": meltdown("Not affected")}, "pti=on"),
        ({"cmdline": "pti=on", "vulnerabilities": meltdown("Vulnerable")}, "pti=off"),
        ({"cmdline": "pti=on pti=off"}, "pti=off"),
        ({"cmdline": "nopti mitigations=off nosmt", "vulnerabilities": meltdown("Vulnerable")}, "off smt=off"),
        ({"cmdline": "mitigations=auto,nosmt"}, "auto,nosmt"),
        ({"uname": "6.8.0"}, None),
    ],
)  # fmt: skip
def test_mitigations_follow_from_what_the_host_reports(fields, tag):
    assert tags_of(**fields).get("mitigations") == tag


INTEL = {
    "itlb_multihit": "KVM: Mitigation: VMX disabled",
    "l1tf": "Mitigation: PTE Inversion",
    "mds": "Mitigation: Clear CPU buffers; SMT vulnerable",
    "meltdown": "Not affected",
    "spec_store_bypass": "Mitigation: Speculative Store Bypass disabled via prctl",
    "spectre_v1": "Mitigation: usercopy/swapgs barriers and __user pointer sanitization",
    "spectre_v2": "Mitigation: Retpolines; IBPB: conditional; STIBP: disabled; BHI: Not affected",
}
ALL_OFF = {
    "mds": "Vulnerable; SMT vulnerable",
    "spec_store_bypass": "Vulnerable",
    "spectre_v1": "Vulnerable: __user pointer sanitization and usercopy barriers only; no swapgs barriers",
    "spectre_v2": "Vulnerable; IBPB: disabled; STIBP: disabled",
}


def report(changes):
    return "".join(f"{name}:{state}\n" for name, state in (INTEL | changes).items())


@pytest.mark.parametrize(
    ("cmdline", "changes", "tag"),
    [
        ("mitigations=off", {}, "auto"),
        ("nopti noibrs spectre_v2=auto mds=full retbleed=off spectre_v2_user=bogus tsa=off", {}, "auto"),
        ("spectre_v2=ibrs", {}, "auto"),
        ("spectre_v2=ibrs", {"spectre_v2": "Mitigation: IBRS; IBPB: conditional"}, "spectre_v2=ibrs"),
        ("ro", ALL_OFF, "off"),
        ("mitigations=off nopcid", ALL_OFF, "off pcid=off"),
        ("nospectre_v1 nospectre_v2 mds=off nospec_store_bypass_disable", ALL_OFF, "off"),
        ("ro", {"spectre_v2": "Vulnerable"}, "spectre_v2=off"),
        ("ro", {"mds": "Vulnerable: Clear CPU buffers attempted, no microcode"}, "mds=no-microcode"),
        ("ro", {"spec_store_bypass": "Mitigation: Speculative Store Bypass disabled"}, "spec_store_bypass_disable=on"),
        ("ro", {"spectre_v2": "Mitigation: Enhanced / Automatic IBRS; BHI: Vulnerable"}, "spectre_bhi=off"),
        ("mitigations=auto,nosmt", {"mds": "Mitigation: Clear CPU buffers; SMT disabled"}, "smt=off"),
        ("mitigations=auto,nosmt", {}, "auto"),
    ],
)  # fmt: skip
def test_the_kernels_report_wins_over_its_boot_flags(cmdline, changes, tag):
    assert tags_of(cmdline=cmdline, vulnerabilities=report(changes))["mitigations"] == tag


@pytest.mark.parametrize("cmdline", ["mitigations=0", "mitigations=OFF", "pti=no nomds", "pti=auto mds=full"])
def test_flags_that_the_kernel_ignores_are_ignored_without_a_report_too(cmdline):
    assert tags_of(cmdline=cmdline) == {"mitigations": "auto"}


@pytest.mark.parametrize(
    ("cmdline", "smt", "tag"), [("nosmt", "notsupported", "auto"), ("ro", "off", "smt=off")]
)
def test_smt_is_as_the_kernel_reports_it(cmdline, smt, tag):
    assert tags_of(cmdline=cmdline, smt=smt) == {"mitigations": tag}


@pytest.mark.parametrize(("tag", "changes"), [("auto", ALL_OFF), ("off", {}), ("nospectre_v2", {})])
def test_a_typed_tag_that_the_report_denies_is_warned_of(tag, changes):
    assert complete_tags({"mitigations": tag}, read_facts({"vulnerabilities": report(changes)}))[1]


@pytest.mark.parametrize(
    ("libraries", "allocator"),
    [
        ("/lib/libtcmalloc.so.4:/lib/libjemalloc.so.2", "tcmalloc"),
        ("7f10-7f20 r-xp 0 08:01 1 /lib/libjemalloc.so.2\n7f30-7f40 r-xp 0 08:01 2 /lib/libtcmalloc.so.4", "tcmalloc"),
        ("libtbbmalloc.so.2\nlibc.so.6", "glibc"),
        ("libtbbmalloc.so.2\nlibtbbmalloc_proxy.so.2\nlibc.so.6", "tbbmalloc"),
        ("/opt/libjemalloc-5/libother.so\nlibc.so.6", "glibc"),
        ("libjemalloc.so.2 => not found\nlibc.so.6 => /lib/libc.so.6", "glibc"),
    ],
)  # fmt: skip
def test_the_allocator_is_the_one_whose_malloc_is_called(libraries, allocator):
    assert tags_of(allocator=libraries) == {"allocator": allocator}


@pytest.mark.parametrize(
    "tag", ["none", "on", "off", "auto", "pti=on", "pti=off", "pti=on pcid=off", "l1tf=full,nosmt", "KPTI off", "Retpoline + IBRS", "off smt=off"]
)  # fmt: skip
def test_a_normal_or_unknown_mitigations_tag_is_kept(tag):
    assert complete_tags({"mitigations": tag}, {}) == ({"mitigations": tag}, [])


@pytest.mark.parametrize(
    "tag", ["nopti nospectre_v2", "spectre_v2=off  PTI=off", "nospectre_v2,nopti", "kpti=0, nospectre-v2"]
)
def test_order_and_spelling_make_no_new_configuration(tag):
    assert normalise_mitigations(tag) == "pti=off spectre_v2=off"


@pytest.mark.parametrize(
    ("name", "tag", "warned"),
    [
        ("kernel", "4.4.0-109", False), ("kernel", "4.4", False), ("kernel", "patched", False), ("kernel", "4.4.0-104", True),
        ("mitigations", "pti=on", False), ("mitigations", "on", False), ("mitigations", "nopti", True),
        ("mitigations", "none", True), ("mitigations", "off", True), ("mitigations", "mds=full", True),
        ("allocator", "glibc-2.23", False), ("allocator", "system", False), ("allocator", "tcmalloc", True),
        ("hardware", "rack 3", False),
    ],
)  # fmt: skip
def test_a_typed_tag_wins_with_a_warning_if_the_facts_deny_it(name, tag, warned):
    facts = read_facts({"uname": "4.4.0-109-generic", "cmdline": "mds=off", "cpuinfo": x86("kaiser"), "allocator": "libc-2.23.so"})  # fmt: skip
    tags, warnings = complete_tags({name: tag}, facts)
    assert tags[name] == normalise_mitigations(tag)
    assert [name in warning.message for warning in warnings] == [True] * warned


@pytest.mark.parametrize("field", ["uname", "cpuinfo", "vulnerabilities"])
def test_a_path_sent_in_place_of_its_contents_is_refused(field):
    with pytest.raises(InputError, match=f"host.{field}"):
        read_facts({field: "/proc/version"})


PIECES = st.sampled_from(
    [x86(threads=1), meltdown("Vulnerable"), "6.1", "mitigations=", "nopti", "\n", " ", ":", "\0", "9" * 5000]
)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from(HOST_FIELDS), st.lists(PIECES | st.text(max_size=3), max_size=5).map("".join)
    )
)
def test_garbled_fields_give_plain_facts_or_a_refusal(fields):
    facts = {}
    with suppress(InputError):
        facts = read_facts(fields)
    tags, _ = complete_tags({}, facts)
    assert all(plain(text) and len(text) <= 200 for text in (*facts.values(), *tags.values()))
