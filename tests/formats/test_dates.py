from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats.dates import read_time
from apps.inputs.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "2018-01-31T09:00:00Z", "2018-01-31 09:00", "2018-01-31T11:00:00+02:00", "2018-01-31T11:00:00 02:00",
        "2018/1/31 9:00", "31/01/2018 09:00", "1/31/18 9:00 AM", "31.01.2018 09:00:00", "31-Jan-18 09:00",
        "January 31, 2018 9am", "Wed Jan 31 10:00:00 CET 2018", "Wed, 31 Jan 2018 04:00:00 -0500",
        "2018-01-31 11:00 GMT+2", "2018-01-31 09:00:00 UTC", "2018-01-31 10:00:00 +0100", "1517389200", "1517389200000",
    ],
)  # fmt: skip
def test_usual_spellings_are_read(text):
    assert read_time(text) == datetime(2018, 1, 31, 9, tzinfo=UTC)


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(InputError, match=r"03/04/2018.*date_order"):
        read_time("03/04/2018")
    assert read_time("03/04/2018", "dmy").month == read_time("03.04.2018").month == 4
    assert read_time("03/04/2018", "mdy").month == read_time("03/03/2018").month == 3


@pytest.mark.parametrize(
    "text",
    ["", "yesterday", "09:00", "March 2018", "2018", "12", "2018-02-30", "2018-31-01", "0001-01-01", "9999-12-31T23:59:59-12:00",
     "1970-01-01", "2018-01-31 09:00 IST", "2018-01-31T09:00:00+99:00", "9" * 100],
)  # fmt: skip
def test_what_is_no_whole_or_likely_date_is_refused(text):
    with pytest.raises(InputError):
        read_time(text)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(
        st.sampled_from([*"0139/-.:+ TZ,²٣", "2018", "Jan", "pm", "GMT", "1e9", "nan"]), max_size=12
    ).map("".join)
)
def test_any_text_gives_a_time_in_utc_or_a_refusal(text):
    with suppress(InputError):
        assert read_time(text).tzinfo is UTC
