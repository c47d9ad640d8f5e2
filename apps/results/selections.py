"""The runs that one request changes or deletes."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from apps.inputs.validation import Id, Input
from apps.results.settings import RunsChange

# As many as one upload may hold.
MAX_RUNS_AT_ONCE = 10_000

Ids = Annotated[list[Id], Field(min_length=1, max_length=MAX_RUNS_AT_ONCE)]
# As a query or a form holds them: `1,2,3`.
JoinedIds = Annotated[Ids, BeforeValidator(lambda text: text.split(","), json_schema_input_type=str)]


class ChosenRuns(Input):
    ids: Ids


class ChangeOfRuns(RunsChange, ChosenRuns):
    """A field that is left out stays as it is."""

    @property
    def change(self) -> RunsChange:
        return RunsChange.model_validate(self.model_dump(exclude={"ids"}, exclude_unset=True))
