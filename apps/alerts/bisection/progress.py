"""Takes a bisection from one step to the next, and tells its alert the answer."""

from django.db import transaction

from apps.alerts.bisection import reads, wording
from apps.alerts.bisection.trials import trials_of
from apps.alerts.delivery import messages, outbox
from apps.alerts.models import Action, Alert
from apps.inputs.errors import ConflictError
from apps.projects.origin import site_origin
from apps.results.bisections import place_in
from apps.results.models import Bisection
from apps.stats.bisection.search import Search, next_step

# The commits whose probability is kept, the likeliest first.
LIKELIEST = 5


@transaction.atomic
def advance(bisection_id: int) -> Bisection:
    """An answer, once given, stays."""
    bisection = _locked(bisection_id)
    if not bisection.ending:
        _step(bisection)
    return bisection


def up_to_date(bisection: Bisection) -> Bisection:
    """Runs may have been excluded or deleted since its last step, or the server stopped just before it."""
    stale = not bisection.ending and bisection.runs_seen != _count_runs(bisection)
    return advance(bisection.id) if stale else bisection


@transaction.atomic
def skip(bisection_id: int, commit: str) -> Bisection:
    bisection = _locked(bisection_id)
    place = place_in(bisection, commit)
    if place not in bisection.skipped:
        if bisection.ending:
            raise ConflictError(f"Bisection {bisection.id} has ended.")
        bisection.skipped.append(place)
        _step(bisection)
    return bisection


def _locked(bisection_id: int) -> Bisection:
    return Bisection.objects.select_for_update(no_key=True).get(id=bisection_id)


def _count_runs(bisection: Bisection) -> int:
    return bisection.runs.filter(excluded=False).count()


def _step(bisection: Bisection) -> None:
    bisection.runs_seen = _count_runs(bisection)
    trials = trials_of(bisection)
    same_tags = all(run.configuration.tags == bisection.tags for run in trials.runs)
    search = Search(
        commits=len(bisection.commits),
        tried=trials.places,
        scores=trials.scores,
        skipped=set(bisection.skipped),
        # What the history found of the good commit holds only where the history was measured.
        check_good=bisection.check_good or not same_tags,
        same_tags=same_tags,
        max_runs=bisection.max_runs,
    )
    step = next_step(search, trials.expected)
    chances = step.first_slow[1:-1]
    bisection.next_place, bisection.ending = step.next, step.ending or ""
    bisection.likeliest = [
        [int(at) + 1, float(chances[at])] for at in (-chances).argsort(kind="stable")[:LIKELIEST]
    ]
    bisection.summary = wording.summary(bisection, trials, search, step)
    # The alert may be deleted at any time, which sets this row's link to it.
    bisection.save(update_fields=["skipped", "runs_seen", "next_place", "ending", "likeliest", "summary"])
    if step.ending and (alert := Alert.objects.filter(id=bisection.alert_id or 0).first()):
        alert.events.create(action=Action.NOTED, actor=f"bisection {bisection.id}", note=bisection.summary)
        if all(run.notify for run in trials.runs):
            answer = reads.describe(bisection, site_origin(), trials)
            outbox.enqueue_news(alert, messages.about_bisection(alert, answer.summary, answer))
