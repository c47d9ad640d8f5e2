import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats import json_text
from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.uploads import read_upload
from apps.inputs.errors import InputError

RUN = {
    "tags": {"kernel": "6.1"},
    "started_at": "2024-01-02T03:04:05Z",
    "results": [{"workload": "w", "concurrency": 8, "metrics": {"qps": 96.5, "time_ns": {"value": 1.2, "stddev": 0.1, "n": 5}}}],
}  # fmt: skip
TEXT = json.dumps(RUN)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def read(text):
    return read_upload([Source(text.encode())], {}, Limits(), datetime(2025, 1, 1, tzinfo=UTC)).runs


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def test_numbers_in_quotes_and_capitals_in_known_names_read_as_the_clean_file():
    loose = (
        TEXT.replace("96.5", '"96.5"')
        .replace(": 8", ': "8"')
        .replace("qps", "QPS")
        .replace("kernel", "Kernel")
    )
    assert read(loose) == read(f"[{TEXT}]") == read(TEXT)


@pytest.mark.parametrize("text", ["[" * 32 + "]" * 32, json.dumps(['\\"' + "[" * 40, "\\", "{" * 40])])
def test_brackets_up_to_the_limit_or_in_strings_are_not_too_deep(text):
    assert json_text.load(text, Limits()) == json.loads(text)


def test_one_more_level_is_too_deep():
    with pytest.raises(InputError, match="32 deep"):
        json_text.load("[" * 33 + "]" * 33, Limits())


def test_json_that_is_cut_anywhere_is_refused():
    for end in range(len(TEXT)):
        with pytest.raises(InputError):
            read(TEXT[:end])


@settings(max_examples=300)
@given(st.data(), ANYTHING)
def test_any_value_in_any_place_is_read_or_refused(data, value):
    run = json.loads(TEXT)
    holder, key = data.draw(st.sampled_from(list(slots(run))))
    holder[key] = value
    with suppress(InputError):
        assert all(new.values for new in read(json.dumps(run)))
