"""What the runs of one commit say together, for its status and its pull request."""

from collections import Counter
from dataclasses import dataclass

from apps.analysis.judgements import judgement_of
from apps.analysis.text.markdown import escape, pair_markdown
from apps.analysis.text.wording import counted, tag_list
from apps.projects.origin import site_origin
from apps.results.models import Run, RunVerdict
from apps.results.tags import Tags, matches

# A commit that is measured every night has runs without end; its latest ones speak for it.
MAX_RUNS = 1000
# A reader goes on to the site long before this many.
MAX_SECTIONS = 20
WORST_FIRST = [
    RunVerdict.REGRESSION,
    RunVerdict.FAILED,
    RunVerdict.PENDING,
    RunVerdict.INCONCLUSIVE,
    RunVerdict.IMPROVEMENT,
    RunVerdict.NO_CHANGE,
    RunVerdict.NO_BASELINE,
]
CUT = "\n\nThere is more than fits here. The runs' pages have the rest."


@dataclass(frozen=True)
class CommitReport:
    # The latest of each configuration and set of series, worst first.
    runs: list[Run]

    @property
    def verdict(self) -> RunVerdict:
        return RunVerdict(self.runs[0].verdict)

    @property
    def url(self) -> str:
        return _url(self.runs[0])

    @property
    def summary(self) -> str:
        """One line of plain text."""
        if self.verdict == RunVerdict.REGRESSION and (pair := judgement_of(self.runs[0]).comparison):
            return pair.sentence
        return self._tally

    @property
    def _tally(self) -> str:
        counts = Counter(RunVerdict(run.verdict).label.lower() for run in self.runs)
        return "; ".join(
            f"{words} in {counted(count, 'run')}" for words, count in counts.items()
        ).capitalize()

    def markdown(self, most_bytes: int) -> str:
        """Cut between two lines, so that no escape is torn apart."""
        heading = f"## Benchmarks of {self.runs[0].commit}\n\n{self._tally}."
        whole = "\n\n".join([heading, *map(_section, self.runs[:MAX_SECTIONS])])
        if len(self.runs) <= MAX_SECTIONS and len(whole.encode()) <= most_bytes:
            return whole
        return f"{whole}\n".encode()[: most_bytes - len(CUT)].rpartition(b"\n")[0].decode() + CUT


def report_on(project: str, commit: str, tags: Tags) -> CommitReport | None:
    """None if the commit has no run with these tags any more."""
    runs = Run.objects.filter(project__slug=project, commit=commit, excluded=False)
    latest: dict[int, Run] = {}
    for run in runs.select_related("project", "configuration").order_by("-started_at", "-id")[:MAX_RUNS]:
        if matches(run.configuration.tags, tags):
            latest.setdefault(run.layout_id, run)
    ranked = sorted(latest.values(), key=lambda run: WORST_FIRST.index(RunVerdict(run.verdict)))
    return CommitReport(ranked) if ranked else None


def _section(run: Run) -> str:
    verdict, pair = RunVerdict(run.verdict).label.capitalize(), judgement_of(run).comparison
    heading = f"{verdict}: {escape(tag_list(run.configuration.tags))} ([run {run.id}]({_url(run)}))"
    if pair and run.verdict != RunVerdict.NO_CHANGE:
        return f"### {heading}\n\n{pair_markdown(pair).rstrip()}"
    return heading


def _url(run: Run) -> str:
    return site_origin() + run.get_absolute_url()
