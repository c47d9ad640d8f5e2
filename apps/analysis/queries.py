"""What the analysis can be asked, by the API and the pages alike."""

from typing import Annotated

from pydantic import AfterValidator, Field

from apps.formats.metrics import stored_name
from apps.inputs.validation import MAX_INT, Id, StudyName, Text
from apps.results.queries import Family, Query
from apps.stats.samples import SeriesKey

# Ten runs cut a mean's noise to a third, and are still recent.
DEFAULT_LAST = 10
# As many as judging reads.
MAX_LAST = 100
MAX_HISTORY_POINTS = 10_000

Last = Annotated[int, Field(ge=1, le=MAX_LAST, description="The most runs to pool for each series.")]


class SeriesQuery(Query):
    workload: Text | None = None
    metric: Annotated[Text, AfterValidator(stored_name)] | None = None
    tag: Family

    @property
    def metrics(self) -> list[str] | None:
        return None if self.metric is None else [self.metric]

    def selects(self, key: SeriesKey) -> bool:
        return self.workload in (None, key.workload) and self.metric in (None, key.metric)


class PooledQuery(SeriesQuery):
    last: Last = DEFAULT_LAST
    study: Annotated[StudyName | None, Field(description="Its runs, in place of the history's.")] = None


class CompareQuery(PooledQuery):
    """Besides tags, `baseline` and `candidate` take `run`, `commit` and `branch`."""

    baseline: Family
    candidate: Family


class HistoryQuery(SeriesQuery):
    concurrency: Annotated[int, Field(ge=0, le=MAX_INT)] | None = None
    branch: Annotated[Text | None, Field(description="By default the main branch.")] = None
    limit: Annotated[int, Field(ge=1, le=MAX_HISTORY_POINTS)] = 1000
    cursor: Annotated[Id | None, Field(description="From the previous page's `next`.")] = None
