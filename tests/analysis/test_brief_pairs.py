import numpy as np
import pytest

from apps.analysis.compare.pairing import Compared, Side
from apps.analysis.inventory import Inventory
from apps.analysis.text.markdown import pair_markdown
from apps.analysis.text.sentences import worst_first
from apps.stats.comparison import Ranking
from apps.stats.samples import Sample, SeriesKey
from apps.stats.verdicts import assess
from tests.samples import LEVELS, single, store

METRICS = ("qps", "latency_ms", "widgets")


@pytest.mark.parametrize("spread", [0, 0.01, 0.1, 0.5])
def test_a_brief_pair_reads_as_the_whole_one(project, spread):
    store(project, single(0, **dict.fromkeys(METRICS, 1)))
    inventory, draw = Inventory(project), np.random.default_rng(1)
    keys = [SeriesKey(f"w{n}", metric, level) for n in range(70) for metric in METRICS for level in LEVELS]
    level = np.tile(np.sqrt(LEVELS), len(keys) // len(LEVELS))[:, None]
    old = level * draw.lognormal(0, 0.01, (len(keys), 8))
    shifts = np.repeat(draw.lognormal(0, spread, len(keys) // len(LEVELS)), len(LEVELS))[:, None]
    new = level * shifts * draw.lognormal(0, 0.01, (len(keys), 1))
    new[:7] = np.nan
    ranking = Ranking(assess(keys, inventory.rules, Sample.of(old), Sample.of(new)), inventory.rules)
    compared = Compared(inventory, lambda: ranking, Side({"kernel": "1"}), Side({"kernel": "2"}))
    whole = compared.whole()
    assert len(compared.brief.workloads) < 80 < len(whole.workloads)
    assert pair_markdown(compared.brief) == pair_markdown(whole)
    assert compared.showing(ranking.worst_first.tolist()).workloads == worst_first(whole.workloads)
