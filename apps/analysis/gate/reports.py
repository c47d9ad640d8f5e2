"""A gate in words: a line for a commit status, text for a job's log, Markdown for a pull request."""

from collections import Counter

from apps.analysis.compare.stalls import each_stall_once
from apps.analysis.gate.rules import BROKEN, FAILED_RUN, PASSED, WAITING, CommitGate, RunGate
from apps.analysis.text.markdown import escape, pair_markdown
from apps.analysis.text.reports import pair_text
from apps.analysis.text.wording import counted, tag_list, verdict_name
from apps.results.models import RunVerdict
from apps.results.reads import warnings_of

# Of a commit's runs, so many are reported in full. A reader goes on to the site long before.
MAX_IN_FULL = 20
CUT = "\n\nThere is more than fits here. The runs' pages have the rest."


def outcome(gate: RunGate) -> str:
    """As in "no change", or "a benchmark failed"."""
    return gate.fault if gate.status == BROKEN else verdict_name(gate.verdict)


def run_summary(gate: RunGate) -> str:
    """One paragraph, with what went wrong first."""
    if gate.status == WAITING:
        return "It has not been judged yet."
    pair = gate.judged.brief
    verdict = [pair.sentence] if pair else [warning.message for warning in gate.judged.warnings]
    return " ".join([*_gaps(gate), *verdict])


def run_text(gate: RunGate, origin: str, *, with_tags: bool = False) -> str:
    title = _title(gate, with_tags)
    if gate.status == WAITING:
        return f"{title}\n"
    pair = gate.judged.brief
    report = [*_gaps(gate), pair_text(pair).rstrip("\n")] if pair else [run_summary(gate)]
    return "\n".join([title, *report, *_warnings(gate), origin + gate.run.get_absolute_url()]) + "\n"


def run_markdown(gate: RunGate, origin: str) -> str:
    return f"{_markdown_body(gate)}\n\n[Run {gate.run.id}]({origin}{gate.run.get_absolute_url()})\n"


def commit_summary(gate: CommitGate) -> str:
    """One line."""
    if gate.status not in (PASSED, WAITING):
        return run_summary(gate.runs[0])
    missing = next((_gaps(one)[-1] for one in gate.runs if one.missing), None)
    return f"{_tally(gate)}. {missing}" if missing else _tally(gate)


def commit_text(gate: CommitGate, origin: str) -> str:
    heading = f"Commit {gate.commit}: {_tally(gate).lower()}.\n"
    if gate.status == WAITING:
        return heading
    whole = [run_text(one, origin, with_tags=True) for one in gate.runs[:MAX_IN_FULL]]
    return "\n".join([heading, *whole]) + "".join(f"{_title(one, True)}\n" for one in gate.runs[MAX_IN_FULL:])


def commit_markdown(gate: CommitGate, origin: str, most_bytes: int) -> str:
    """Cut between two lines, so that no escape is torn apart."""
    heading = f"## Benchmarks of {escape(gate.commit)}\n\n{_tally(gate)}."
    whole = "\n\n".join([heading, *(_section(one, origin) for one in gate.runs[:MAX_IN_FULL])])
    if len(gate.runs) <= MAX_IN_FULL and len(whole.encode()) <= most_bytes:
        return whole
    return f"{whole}\n".encode()[: most_bytes - len(CUT)].rpartition(b"\n")[0].decode() + CUT


def _title(gate: RunGate, with_tags: bool) -> str:
    tags = f" ({tag_list(gate.run.configuration.tags)})" if with_tags else ""
    return f"Run {gate.run.id}{tags}: {outcome(gate)}."


def _tally(gate: CommitGate) -> str:
    counts = Counter(map(outcome, gate.runs))
    return "; ".join(f"{words} in {counted(count, 'run')}" for words, count in counts.items()).capitalize()


def _gaps(gate: RunGate) -> list[str]:
    """What the verdict does not cover."""
    return [
        *gate.crashes,
        *([f"Missing, though the baseline has them: {gate.missing}."] if gate.missing else []),
    ]


def _warnings(gate: RunGate) -> list[str]:
    """Those that the rest of the report leaves out."""
    pair = gate.judged.brief
    told = pair.warnings if pair else gate.judged.warnings
    warnings = each_stall_once(gate.run, (*warnings_of(gate.run), *gate.judged.warnings))
    return [one.message for one in warnings if one.code != FAILED_RUN and one not in told]


def _markdown_body(gate: RunGate) -> str:
    pair, lead = gate.judged.brief, f"**{outcome(gate).capitalize()}.**"
    gaps = escape(" ".join(_gaps(gate)))
    if not pair:
        blocks = [f"{lead} {escape(run_summary(gate))}"]
    elif gate.status == BROKEN:
        blocks = [f"{lead} {gaps}", pair_markdown(pair).rstrip()]
    else:
        blocks = [pair_markdown(pair).rstrip(), gaps]
    return "\n\n".join(filter(None, [*blocks, *(f"> {escape(line)}" for line in _warnings(gate))]))


def _section(gate: RunGate, origin: str) -> str:
    run = gate.run
    link = f"[run {run.id}]({origin}{run.get_absolute_url()})"
    heading = f"{outcome(gate).capitalize()}: {escape(tag_list(run.configuration.tags))} ({link})"
    uneventful = gate.verdict == RunVerdict.NO_CHANGE and not _gaps(gate) and not _warnings(gate)
    return heading if uneventful or gate.status == WAITING else f"### {heading}\n\n{_markdown_body(gate)}"
