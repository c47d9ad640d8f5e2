"""What the browser does with a chart."""

import re

import pytest
from playwright.sync_api import expect

from apps.projects.creation import ensure_project
from tests.samples import nightly, single, store

HOSTILE = ['<img src=x onerror="console.error(1)"></script>', "=1+1", "W" * 199 + "a", "W" * 199 + "b"]


@pytest.fixture
def project(transactional_db):
    return ensure_project("mysql", public=True)


def sweep(points, **tags):
    return {
        "tags": tags,
        "results": [{"workload": "w", "concurrency": n, "metrics": each} for n, each in points.items()],
    }


def test_the_keyboard_reaches_every_point_and_its_run(page, project, chart):
    _, second = store(project, nightly(0, workloads=1), nightly(1, 0.5, workloads=1, kernel="6.2"))
    page.goto("/p/mysql/explore/")
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        chart().canvas.press(key)
    expect(chart().tooltip).to_contain_text(re.compile(r"^6\.2concurrency 8\d"))
    chart().canvas.press("Escape")
    expect(chart().tooltip).to_be_empty()
    for key in ("ArrowUp", "Enter"):
        chart().canvas.press(key)
    expect(page).to_have_url(re.compile(f"/runs/{second.id}/$"))


def test_a_chart_is_redrawn_in_the_new_theme(page, project, chart):
    store(project, nightly(0, workloads=1))
    page.goto("/p/mysql/explore/")
    assert chart().read("data.datasets[0].borderColor") == "rgb(0, 114, 178)"
    light = page.locator("[data-look]").evaluate("swatch => swatch.style.backgroundImage")
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(page.locator("[data-look]")).not_to_have_css("background-image", light)
    assert chart().read("data.datasets[0].borderColor") == "rgb(86, 180, 233)"


def test_the_axes_hold_every_error_bar_and_a_curve_that_turns_back(page, project, chart):
    wide = {"value": 500, "stddev": 400, "n": 3}
    points = {1: (100, 1), 8: (700, 2), 64: (wide, 30)}
    store(project, sweep({n: {"qps": qps, "latency_p95_ms": ms} for n, (qps, ms) in points.items()}))
    page.goto("/p/mysql/explore/")
    assert chart().read("scales.y.max") >= 900
    bar = chart().read("getDatasetMeta(0).data.at(-1).getProps(['yMin', 'yMax'])")
    ends = [chart().read(f"scales.y.getValueForPixel({bar[end]})") for end in ("yMin", "yMax")]
    assert ends == pytest.approx([100, 900])
    assert chart().read("scales.x.ticks.map(tick => tick.label)") == ["1", "8", "64"]
    page.goto("/p/mysql/explore/?view=latency")
    assert chart().read("scales.x.max") >= 700


def test_hostile_and_long_names_stay_text_and_break_no_layout(page, project, api, chart, check_page):
    def run(number, text):
        results = nightly(number, 1 - 0.2 * number, workloads=1)["results"] + single(number, qps=5)["results"]
        renamed = [result | {"workload": HOSTILE[0 if "concurrency" in result else 2]} for result in results]
        return nightly(number, kernel=text, **{HOSTILE[3]: HOSTILE[0]}) | {"results": renamed, "commit": text}

    api.post(*(run(number, text) for number, text in enumerate(HOSTILE)))
    for address in ("explore/", "compare/?baseline.kernel=%3D1%2B1", "history/"):
        page.goto(f"/p/mysql/{address}")
        chart().canvas.press("End")
        assert chart().read("chartArea.width") > 300
        expect(page.get_by_role("main")).to_contain_text(HOSTILE[0])
        expect(page.locator("main img")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        chart().canvas.blur()
        check_page()


def test_a_chart_follows_the_size_of_its_card(page, project, chart):
    store(project, nightly(0, workloads=1))
    page.goto("/p/mysql/explore/")
    assert chart().read("width") > 700
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => Chart.getChart(document.querySelector('.plot > canvas')).width < 390")
    assert chart().read("width") == chart().canvas.bounding_box()["width"] > 300


def test_a_tooltip_lies_over_the_next_chart(page, project, chart):
    store(project, nightly(0, workloads=6))
    page.goto("/p/mysql/explore/")
    chart().canvas.press("End")
    tooltip, card = chart().tooltip.bounding_box(), chart().figure.bounding_box()
    assert tooltip["x"] + tooltip["width"] > card["x"] + card["width"] + 50
    assert chart().tooltip.evaluate("""tooltip => {
        tooltip.style.pointerEvents = "auto";
        const { right, bottom } = tooltip.getBoundingClientRect();
        return tooltip.contains(document.elementFromPoint(right - 10, bottom - 10));
    }""")


@pytest.mark.parametrize(
    ("qps", "top"), [(0.0004, "0.0004"), (4000, "4,000"), (40_000, "40k"), (4e6, "4M"), (4e20, "4e+20")]
)
def test_an_axis_writes_its_numbers_short(page, project, chart, qps, top):
    store(project, sweep({1: {"qps": qps / 2}, 8: {"qps": qps}}))
    page.goto("/p/mysql/explore/")
    labels = chart().read("scales.y.ticks.map(tick => tick.label)")
    assert (labels[0], labels[-1]) == ("0", top)


def test_a_large_table_is_made_when_it_is_opened_and_its_text_stays_text(page, project, chart, check_page):
    names = ["</noscript><img src=x>", *(f"6.{n}" for n in range(24))]
    store(project, *(sweep({2**n: {"qps": 100 + n} for n in range(9)}, kernel=name) for name in names))
    page.goto("/p/mysql/explore/")
    expect(chart().figure.locator("table")).to_have_count(0)
    chart().press("Table")
    expect(chart().figure.get_by_role("row")).to_have_count(len(names) + 1)
    expect(chart().figure.get_by_role("rowheader", name=names[0])).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)
    check_page()


def test_a_stall_is_labelled_on_the_timelines_of_a_run_and_its_baseline(
    page, project, api, chart, choose, painted, check_page
):
    runs = [project.runs.get(id=run["id"]) for run in api.post(*(nightly(n, workloads=1) for n in (0, 1)))]
    for run, idle in zip(runs, ((), range(30, 42)), strict=True):
        rates = [0 if second in idle else 900 for second in range(90)]
        run.timelines.create(workload="writes", seconds=list(range(1, 91)), metrics={"qps": rates})
    page.goto(runs[1].get_absolute_url())
    with choose():
        page.get_by_role("link", name="Enlarge writes").click()
    assert [min(line.values()) for line in chart().lines().values()] == [900, 0]
    assert "12\N{NO-BREAK SPACE}s stall" in [each["text"] for each in painted()]
    check_page()


def test_a_wide_comparison_draws_charts_as_they_come_into_view_and_finds_a_workload(page, project, chart):
    store(project, nightly(0, workloads=60), nightly(1, workloads=60, kernel="6.2"))
    page.goto("/p/mysql/compare/?baseline.kernel=6.1")
    page.wait_for_function("() => performance.getEntriesByName('charts drawn').length")
    last = page.locator("figure.chart").last
    assert last.get_attribute("data-state") is None
    last.scroll_into_view_if_needed()
    expect(last).to_have_attribute("data-state", "drawn")
    page.get_by_label("Search workloads and metrics").fill("load-59")
    page.keyboard.press("Enter")
    expect(page.locator("figure.chart")).to_have_count(1)
    assert list(chart("workload-59").lines()) == ["6.1", "6.2"]
