"""Which tags, or whether the commit, may have caused a change, and the run that would tell them apart."""

from collections.abc import Callable, Collection, Sequence

from apps.analysis.answers.pair import NextRun
from apps.analysis.compare.settings import changed_settings
from apps.analysis.text.wording import listed, short_commit, tag_list
from apps.formats.settings import SETTING
from apps.results.tags import Changed, Tags, changed, ordered

MITIGATIONS = "mitigations"
COMMIT = "commit"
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
# What `runner.sh ab` notes of the load. It differs between any two runs.
_LOAD_FACTS = ("host_load_average", "host_busy_pct", "host_steal_pct")
# A hash as Git shortens it in a version's name.
_SHORT_HASH_CHARS = 7

# The commits behind two sides' values, newest first. A run with no commit has "".
Commits = tuple[Sequence[str], Sequence[str]]
NO_COMMITS: Commits = ((), ())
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


def commit_change(old: Tags, new: Tags, commits: Commits) -> tuple[str, str] | None:
    """Each side's newest commit, if the commit changed together with a tag.

    It did not if one commit was measured on both sides, or if a tag that changed only names the commit.
    """
    before, after = ([commit for commit in side if commit] for side in commits)
    if not (before and after) or not set(before).isdisjoint(after) or COMMIT in {*old, *new}:
        return None
    tags = real_changes(old, new).values()
    if all(_names(was, before[0]) and _names(now, after[0]) for was, now in tags):
        return None
    return before[0], after[0]


def confounders(
    old: Tags, new: Tags, asked: Collection[str] = (), commits: Commits = NO_COMMITS
) -> list[str]:
    """What differs but was not asked about. Where nothing was asked, a lone tag is the cause."""
    differing = [*real_changes(old, new), *([COMMIT] if commit_change(old, new, commits) else [])]
    return [name for name in differing if name not in asked] if asked or len(differing) > 1 else []


def unexplained_facts(old: Tags, new: Tags, changed_tags: Collection[str]) -> Changed:
    """The settings that differ, then the facts that both runs report and no changed tag accounts for."""
    implied = (
        SETTING,
        *_LOAD_FACTS,
        *(start for tag in changed_tags for start in _IMPLIED_FACTS.get(tag, ())),
    )
    return changed_settings(old, new, changed_tags) | {
        name: values
        for name, values in changed(old, new).items()
        if None not in values and name not in changed_tags and not name.startswith(implied)
    }


def next_run(
    old: Tags,
    new: Tags,
    asked: Collection[str] = (),
    is_measured: Callable[[Tags, str | None], bool] = lambda tags, commit: False,
    commits: Commits = NO_COMMITS,
) -> NextRun | None:
    """Where several things changed at once, the run between the two sides that separates one of them.

    That one is the first that was asked about. `is_measured` says whether some tags have runs, of a commit.
    """
    tags_changed, moved = list(real_changes(old, new)), commit_change(old, new, commits)
    differing = [*tags_changed, *([COMMIT] if moved else [])]
    if len(differing) < 2:
        return None
    focus = next((name for name in differing if name in asked), differing[0])
    options: list[tuple[dict[str, str], str | None]]
    if not moved:
        options = [(_between(old, new, focus, differing), None)]
    elif focus == COMMIT or len(tags_changed) == 1:
        # Either will do, but an old commit is easier to bring back than an old kernel.
        options = [(ordered(new), moved[0]), (ordered(old), moved[1])]
    else:
        tags = _between({**old, COMMIT: moved[0]}, {**new, COMMIT: moved[1]}, focus, differing)
        options = [(tags, tags.pop(COMMIT))]
    known = next((option for option in options if is_measured(*option)), None)
    tags, commit = known or options[0]
    run = tag_list({name: tags.get(name) for name in tags_changed})
    if not known:
        what = f"commit {short_commit(commit)} with {run}" if commit else run
        advice = f"To separate {'them' if len(differing) == 2 else f'{focus} from the others'}, run {what}."
    elif commit:
        advice = f"Commit {short_commit(commit)} has run with {run}: compare that run with each side."
    else:
        advice = f"The runs with {run} separate them: see the effects."
    together = f"Changes of {listed(differing)} came together, so this comparison cannot tell them apart."
    return NextRun(tags, commit, known is not None, f"{together} {advice}")


def _names(value: str | None, commit: str) -> bool:
    """As `version=8.4-g9f2c1e0` does."""
    start = commit[:_SHORT_HASH_CHARS]
    return value == commit or (len(start) == _SHORT_HASH_CHARS and start in (value or ""))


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
