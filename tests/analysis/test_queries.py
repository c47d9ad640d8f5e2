import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.samples import nightly, store


@pytest.mark.parametrize("route", ["sweeps/", "compare/?baseline.kernel=6.0", "history/", "effects/"])
def test_the_number_of_queries_does_not_grow_with_the_data(project, api, route):
    def queries(kernels, workloads):
        nights = [(kernel, 8 * kernel + night) for kernel in kernels for night in range(8)]
        store(project, *(nightly(n, 0.9**kernel, workloads, kernel=f"6.{kernel}") for kernel, n in nights))
        with CaptureQueriesContext(connection) as captured:
            assert api.call("GET", route).status_code == 200
        return len(captured)

    assert queries(range(2), workloads=1) == queries(range(2, 8), workloads=4)
