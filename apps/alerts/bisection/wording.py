"""Where a bisection stands, in plain words."""

from statistics import median

from apps.alerts.bisection.trials import Trials
from apps.analysis.text.wording import counted, listed, number, percent, short_commit
from apps.results.models import Bisection
from apps.stats.bisection.search import Ending, Search, Step

# A step below this share of the history's loss leaves much of that loss to other causes.
PART_OF_THE_LOSS = 0.65
# A commit less likely than this is not worth naming.
WORTH_NAMING = 0.05
# From this probability on, it says which of the two ends has moved.
EVIDENT = 0.9


def chance(probability: float) -> str:
    """No model earns a hundred percent."""
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def summary(bisection: Bisection, trials: Trials, search: Search, step: Step) -> str:
    names = [short_commit(commit) for commit in bisection.all_commits]
    runs, sure = counted(len(trials.runs), "run"), chance(step.probability)
    match step.ending:
        case Ending.FOUND:
            found = f"Commit {names[step.suspects[0]]} caused the loss (probability {sure}, from {runs})."
            return " ".join([found, *_about_culprit(bisection, trials, search, step.suspects[0])])
        case Ending.SKIPPED:
            first, last = names[step.suspects[0]], names[step.suspects[-1]]
            among = (
                first
                if first == last
                else f"one of the {len(step.suspects):,} commits from {first} to {last}"
            )
            return f"Skipped commits hide the answer. The cause is {among} (probability {sure})."
        case Ending.ELSEWHERE:
            ends = "the good and the bad commit measure alike"
            if step.first_slow[0] > EVIDENT:
                ends = "the good commit is now as slow as the bad one"
            elif step.first_slow[-1] > EVIDENT:
                ends = "the bad commit is now as fast as the good one"
            return (
                f"The loss is not in these commits (probability {sure}, from {runs}): {ends}. "
                "Look at the host, the settings and the data, "
                "and check that the command measures the checkout that it runs in."
            )
    leaders = listed(f"{names[at]} ({chance(p)})" for at, p in bisection.likeliest if p >= WORTH_NAMING)
    likeliest = f"Likeliest: {leaders}." if leaders else "No commit stands out."
    if step.ending == Ending.TOO_NOISY:
        why = "The loss is too small beside the noise, or several commits share it"
        return f"It cannot tell after {runs}. {why}. {likeliest}"
    return f"{runs.capitalize()} so far, over {counted(len(bisection.commits), 'commit')}. {likeliest}"


def _about_culprit(bisection: Bisection, trials: Trials, search: Search, culprit: int) -> list[str]:
    scored = list(zip(trials.places, trials.scores, strict=True))
    fast = [score for place, score in scored if place < culprit]
    slow = [score for place, score in scored if place >= culprit]
    if not slow:
        return ["The commits before it are fast; it was slow in the history, and was not measured again."]
    old, new = median(fast) if fast else trials.expected.level, median(slow)
    change = trials.change_pct(new, since=old)
    values = f"{number(trials.gauge.value(old))} → {number(trials.gauge.value(new))}"
    lines = [
        f"It changes {bisection.metric} by {percent(change)}."
        if change is not None
        else f"{bisection.metric}: {values}."
    ]
    if (
        trials.expected.loss_error < trials.expected.loss / 5
        and new - old < PART_OF_THE_LOSS * trials.expected.loss
    ):
        lines.append("That is only part of the loss in the history.")
    if not fast and not search.check_good:
        lines.append("The good commit was not measured again, so a change of the host would look the same.")
    return lines
