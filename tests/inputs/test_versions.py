from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.inputs.versions import version_key


@pytest.mark.parametrize(
    "ordered",
    [
        "MariaDB 10.6.9|MariaDB 10.11.2|MySQL 5.6.51|mysql 5.7.9|MySQL 5.7.10|MySQL 8.0.36",
        "6.1.12|6.2.0-rc1|6.2-rc2|6.2-rc10|6.2|6.2.1|6.10",
        "16.4|17devel|17beta1|17beta2|17rc1|17.0|17.1",
        "3.12.9|3.13.0.dev2|3.13.0a6|3.13.0b1|3.13.0rc1|3.13.0",
        "1.0.0-alpha|1.0.0-alpha.1|1.0.0-beta|1.0.0-beta.2|1.0.0-beta.11|1.0.0-rc.1|v1.0.0|1.0.1",
        "4.4.0-21|4.4.0-109|4.13.0-26",
        "1.1.1|1.1.1a|1.1.1b|3.0.0",
        "8.0.0-dmr|8.0.0|8.0.3-rc|8.0.11",
        "0|64k|512M|1.5G|8GB|32GiB|1T",
        "|glibc|jemalloc|jemalloc5|tcmalloc",
    ],
)
def test_values_sort_as_their_releases_came(ordered):
    values = ordered.split("|")
    assert all(version_key(old) < version_key(new) for old, new in pairwise(values)), sorted(
        values, key=version_key
    )


@given(st.text(), st.text("0123456789.-rcabv²½ "))
def test_any_two_texts_have_an_order(one, other):
    assert (version_key(one) < version_key(other)) + (version_key(other) < version_key(one)) == (one != other)
