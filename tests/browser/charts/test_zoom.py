"""A zoom is part of the address, so everything on the page and all that is taken from it follow."""

import csv
import re

import pytest
from playwright.sync_api import expect

from apps.projects.creation import ensure_project
from tests.browser.conftest import PHONE
from tests.samples import nightly


@pytest.fixture
def project(transactional_db):
    return ensure_project("mysql", public=True)


@pytest.fixture
def runs(api):
    """Ten nights, ten that are a fifth slower, and ten on a new kernel."""
    nights = [nightly(n, 1 if n < 10 else 0.8, workloads=1, kernel=f"6.{1 + n // 20}") for n in range(30)]
    return [run["id"] for run in api.post(*nights)]


@pytest.fixture
def in_view(runs, chart):
    def in_view(**where):
        shown = chart(**where).read("data.datasets[0].data.map(point => point.run)")
        return runs.index(shown[0]), runs.index(shown[-1])

    return in_view


def just_before(drawn, index):
    return {"x": drawn.position("run", index)["x"] - 5, "y": 150}


def test_a_zoom_survives_other_choices_and_back_undoes_it(
    page, runs, chart, choose, in_view, sign_in, check_page
):
    sign_in()
    page.goto("/p/mysql/history/")
    canvas = chart().canvas
    with choose():
        canvas.drag_to(
            canvas, source_position=just_before(chart(), 4), target_position=just_before(chart(), 16)
        )
    expect(page).to_have_url(re.compile(rf"&from={runs[4]}&to={runs[15]}$"))
    assert in_view() == (4, 15)
    with choose():
        page.get_by_label("Log", exact=True).check()
    page.get_by_label("Note", exact=True).fill("New SSD")
    with choose():
        page.get_by_role("button", name="Add the note").click()
    assert (in_view(), chart().read("scales.y.type")) == ((4, 15), "logarithmic")
    with choose():
        chart().canvas.press("+")
    assert in_view() == (10, 15)
    expect(chart().canvas).to_be_focused()
    with choose():
        chart().press("Show all")
    assert in_view() == (0, 29)
    page.go_back()
    assert in_view() == (10, 15)
    check_page()


def test_what_is_taken_from_a_zoomed_history_holds_its_runs_alone(
    page, runs, chart, in_view, clipboard, painted
):
    page.goto(f"/p/mysql/history/?from={runs[4]}&to={runs[15]}")
    chart().press("Markdown")
    assert re.findall(r"UTC \| (\d+) \|", clipboard()) == [str(run) for run in reversed(runs[4:16])]
    with page.expect_download() as download:
        chart().press("CSV")
    assert len(list(csv.DictReader(download.value.path().read_text().splitlines()))) == 12
    painted()
    with page.expect_download():
        chart().press("PNG")
    [about] = [each["text"] for each in painted() if "kernel" in each["text"]]
    assert about.startswith("hardware box, kernel 6.1 · 12 runs")

    chart().press("Embed")
    frame = clipboard()
    page.route("**/blog/", lambda route: route.fulfill(content_type="text/html", body=frame))
    page.goto("/blog/")
    framed = page.frame_locator("iframe")
    assert in_view(within=framed) == (4, 15)
    chart(within=framed).press("Show all")
    expect(framed.locator("figcaption")).to_contain_text("30 runs")


@pytest.mark.browser_context_args(viewport=PHONE, has_touch=True, is_mobile=True)
def test_a_phone_reaches_an_older_step_by_finger_by_buttons_and_from_its_event(
    page, runs, chart, choose, in_view
):
    page.goto("/p/mysql/history/")
    chart().canvas.scroll_into_view_if_needed()
    box, screen = chart().canvas.bounding_box(), page.context.new_cdp_session(page)
    path = [{"x": box["x"] + just_before(chart(), at)["x"], "y": box["y"] + 150} for at in (6, 10, 15)]
    with choose():
        for kind, points in (("Start", path[:1]), ("Move", path[1:2]), ("Move", path[2:]), ("End", [])):
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert in_view() == (6, 14)
    with choose():
        page.get_by_role("link", name="Earlier runs").tap()
    assert in_view() == (1, 9)
    page.goto("/p/mysql/history/")
    with choose():
        page.get_by_role("link", name=f"Zoom to run {runs[10]}").tap()
    assert in_view() == (0, 19)


def test_a_branch_is_chosen_on_history_and_on_explore(page, runs, api, chart, choose):
    [fix] = api.post(nightly(31, 2, workloads=1, noise=0) | {"branch": "fix/locks"})
    for address in ("history/?concurrency=1", "explore/"):
        page.goto(f"/p/mysql/{address}")
        with choose():
            page.get_by_label("Branch").select_option("fix/locks")
        assert chart().read("data.datasets[0].data.map(({ run, y }) => [run, y])")[0] == [fix["id"], 1800]
