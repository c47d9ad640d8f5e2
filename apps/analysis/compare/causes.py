"""Which tags may have caused a change, and the run that would tell them apart."""

from collections.abc import Callable, Collection

from apps.analysis.answers.pair import NextRun
from apps.analysis.text.wording import listed, tag_list
from apps.results.tags import Changed, Tags, changed, ordered

MITIGATIONS = "mitigations"
# A kernel that has no PTI, and one that has it switched off, both run without it.
NO_MITIGATIONS = "none"
PTI_OFF = "pti=off"
PTI_ON = "pti=on"

# The host facts, by the start of their names, that are bound to change with a tag.
_IMPLIED_FACTS = {
    "hardware": ("cpu_", "memory_", "microcode", "vulnerability."),
    "kernel": ("vulnerability.",),
    MITIGATIONS: ("pti", "mitigation_", "vulnerability."),
    "allocator": ("allocator_",),
}

# Tags as far as they can affect speed, in a form that can be hashed.
Meaning = frozenset[tuple[str, str]]


def meaning(tags: Tags) -> Meaning:
    return frozenset((name, _meant(name, value)) for name, value in tags.items())


def real_changes(old: Tags, new: Tags) -> Changed:
    """The tags that changed in more than their spelling."""
    return {
        name: (before, after)
        for name, (before, after) in changed(old, new).items()
        if before is None or after is None or _meant(name, before) != _meant(name, after)
    }


def confounders(old: Tags, new: Tags, asked: Collection[str] = ()) -> list[str]:
    """The tags that differ but were not asked about. Where nothing was asked, a lone tag is the cause."""
    differing = real_changes(old, new)
    return [name for name in differing if name not in asked] if asked or len(differing) > 1 else []


def unexplained_facts(old: Tags, new: Tags, changed_tags: Collection[str]) -> Changed:
    """The facts that both runs report, and that differ although no changed tag accounts for it."""
    implied = tuple(start for tag in changed_tags for start in _IMPLIED_FACTS.get(tag, ()))
    return {
        name: values
        for name, values in changed(old, new).items()
        if None not in values and name not in changed_tags and not name.startswith(implied)
    }


def next_run(
    old: Tags, new: Tags, asked: Collection[str] = (), is_measured: Callable[[Tags], bool] | None = None
) -> NextRun | None:
    """Where several tags changed at once, the configuration between the two that separates one of them.

    That one is the first that was asked about. `is_measured` says whether a configuration has runs.
    """
    differing = list(real_changes(old, new))
    if len(differing) < 2:
        return None
    focus = next((name for name in differing if name in asked), differing[0])
    tags = _between(old, new, focus, differing)
    known = bool(is_measured and is_measured(tags))
    run = tag_list({name: tags.get(name) for name in differing})
    advice = (
        f"The runs with {run} separate them: see the effects."
        if known
        else f"To separate {'them' if len(differing) == 2 else f'{focus} from the others'}, run {run}."
    )
    together = f"Changes of {listed(differing)} came together, so this comparison cannot tell them apart."
    return NextRun(tags, known, f"{together} {advice}")


def _meant(name: str, value: str) -> str:
    if name != MITIGATIONS:
        return value
    return " ".join(flag for flag in value.split() if flag != PTI_OFF) or NO_MITIGATIONS


def _between(old: Tags, new: Tags, focus: str, differing: list[str]) -> dict[str, str]:
    """A kernel with no mitigations cannot have them switched on, so they are always the last to change."""
    if new.get(MITIGATIONS) == NO_MITIGATIONS:
        old, new = new, old
    moved = [name for name in differing if name != focus] if focus == MITIGATIONS else [focus]
    tags = {name: value for name, value in old.items() if name not in moved}
    tags |= {name: new[name] for name in moved if name in new}
    has_pti = "kernel" in moved and {PTI_ON, PTI_OFF}.intersection(new.get(MITIGATIONS, "").split())
    if has_pti and tags.get(MITIGATIONS) == NO_MITIGATIONS:
        tags[MITIGATIONS] = PTI_OFF
    return ordered(tags)
