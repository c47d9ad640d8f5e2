import pytest

from tests.formats.tools.sample_files import points, sample, warnings


def test_concurrency_is_connections():
    assert points(sample("wrk/latency.log")) == {
        (None, 4): {
            "requests_per_s": 1183,
            "latency_avg_ms": 3.26,
            "latency_p50_ms": 3.19,
            "latency_p99_ms": 5.89,
        }
    }


def test_each_line_has_its_unit_and_corrected_latencies_are_taken():
    assert points(sample("wrk/old-wrk2.log"))[None, 100] == {
        "requests_per_s": 2000,
        "latency_avg_ms": 0.99,
        "latency_p50_ms": 0.95,
        "latency_p99_ms": 1010,
    }


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("Non-2xx or 3xx responses: 600", "600 of its 60,000"),
        ("Socket errors: connect 0, read 500, write 0, timeout 0", "500 of its 60,500"),
        ("Socket errors: connect 0, read 0, write 0, timeout 7", "7 timeouts"),
        ("Socket errors: connect 3, read 0, write 0, timeout 0", "failed 3 times to open a connection"),
        ("unable to connect to shop.example:http Connection refused", ""),
    ],
)
def test_errors_are_a_warning(line, warning):
    log = sample("wrk/old-wrk2.log")
    text = log.replace("Requests/sec", f"{line}\nRequests/sec") if warning else f"{log}{line}\n"
    assert (warning or "Connection refused") in warnings(text)
