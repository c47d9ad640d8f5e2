"""What people come to the demo's studies to do."""

import re
from base64 import b64encode

import pytest
from playwright.sync_api import expect

from apps.projects.creation import ensure_project
from tests.samples import study

GLIBC, TCMALLOC = "glibc · 4.4.0-109 · pti=on", "tcmalloc · 4.4.0-109 · pti=on"
# A picture's first pixel, and the colours in the strip at its foot.
INSPECT_PICTURE = """async encoded => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(encoded), c => c.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
    pen.drawImage(image, 0, 0);
    const strip = pen.getImageData(0, image.height - 70, image.width, 70).data;
    const colours = new Set();
    for (let at = 0; at < strip.length; at += 4) colours.add(strip.slice(at, at + 4).join());
    return { corner: [...pen.getImageData(0, 0, 1, 1).data], legend: [...colours] };
}"""


@pytest.fixture
def visit(page):
    def visit(name, address):
        study(ensure_project(name, public=True), name)
        page.goto(f"/p/{name}/{address}")

    return visit


def test_find_the_worst_loss_in_the_mariadb_study(page, visit, choose, chart, check_page):
    visit("mariadb-allocators", "compare/")
    with choose():
        page.get_by_label("Baseline", exact=True).select_option(label="kernel 4.4.0-104")
    with choose():
        page.get_by_label("Candidate", exact=True).select_option(label="kernel 4.4.0-109")
    expect(page).to_have_url(re.compile(r"compare/\?baseline.kernel=4.4.0-104&candidate.kernel=4.4.0-109$"))
    expect(page.get_by_role("region", name="Verdict")).to_contain_text(
        re.compile("oltp_read_write.*27.7%.*256")
    )
    lines = chart("oltp_read_write").lines()
    assert len(lines) == 4
    assert lines[GLIBC][256] / lines["glibc · 4.4.0-104 · none"][256] == pytest.approx(1 - 0.2765, abs=1e-4)
    worst = page.get_by_role("link", name="−27.7% regression")
    assert "▼" in worst.evaluate("cell => getComputedStyle(cell, '::before').content")
    check_page()


def test_see_that_tcmalloc_lessens_the_loss(page, visit, choose, chart, check_page):
    visit("mariadb-allocators", "explore/")
    with choose():
        page.get_by_label("Relative").check()
    with choose():
        page.get_by_role("link", name="Enlarge oltp_read_write").click()
    enlarged = chart()
    assert {label: round(line[256]) for label, line in enlarged.lines().items()} == {GLIBC: -28, TCMALLOC: -3}
    check_page()
    page.reload()
    enlarged.canvas.hover(position=enlarged.position(GLIBC, -1))
    expect(enlarged.tooltip).to_contain_text(
        re.compile("concurrency 256.*164,281.*−27.7% against glibc", re.S)
    )
    enlarged.canvas.click(position=enlarged.position(GLIBC, -1))
    expect(page).to_have_url(re.compile(r"/runs/\d+/$"))
    expect(page.get_by_role("main")).to_contain_text("4.4.0-109")


def test_separate_the_kernel_from_pti(page, visit, choose, chart, check_page):
    visit("nuc-fileio", "compare/")
    effects = page.locator(".effects tbody")
    expect(effects.filter(has_text="kernel 4.8.0-36 → 4.13.0-26").first).to_contain_text(
        re.compile(r"ext4\s+−17.4%")
    )
    expect(effects.filter(has_text="mitigations pti=off → pti=on").first).to_contain_text("−3.8%")
    expect(page.locator(".effects thead").get_by_text("−25%")).to_be_visible()
    with choose():
        page.get_by_role("link", name="mitigations pti=off → pti=on").click()
    labels = list(chart().lines())
    assert len(labels) == 12
    assert not any("4.8.0-36" in label or "4.13.0-26" in label for label in labels)
    check_page()


def test_a_view_lives_in_its_address_and_back_undoes_a_choice(page, visit, choose, chart, clipboard):
    visit("mariadb-allocators", "explore/")
    with choose():
        page.get_by_label("tcmalloc").first.check()
    log = page.get_by_role("group", name="Value axis").get_by_label("Log")
    with choose():
        log.check()
    expect(log).to_be_focused()
    page.get_by_role("button", name="Copy link").click()
    link, shown = clipboard(), chart().lines()
    assert link.endswith("explore/?tag.allocator=tcmalloc&y=log")

    page.go_back()
    page.go_back()
    assert len(chart().lines()) == 4
    expect(page.get_by_label("tcmalloc").first).not_to_be_checked()
    page.goto(link)
    assert (chart().lines(), chart().read("scales.y.type")) == (shown, "logarithmic")


def test_take_a_chart_into_a_report(page, visit, chart, clipboard):
    visit("mariadb-allocators", "explore/")
    wanted = chart("oltp_read_write")
    wanted.press("Markdown")
    assert re.search(r"\| glibc · 4.4.0-109 · pti=on \|.*\| 164,281 \(−27.7%\) \|", clipboard())

    with page.expect_download() as csv:
        wanted.press("CSV")
    text = csv.value.path().read_text()
    assert "oltp_read_write,256,164281.0" in text
    assert "oltp_read_only" not in text

    with page.expect_download() as png:
        wanted.press("PNG")
    picture = page.evaluate(INSPECT_PICTURE, b64encode(png.value.path().read_bytes()).decode())
    assert picture["corner"] == [255, 255, 255, 255]
    assert {"0,114,178,255", "213,94,0,255"} <= set(picture["legend"])


def test_embed_a_chart_in_another_page(page, visit, chart, clipboard):
    visit("mariadb-allocators", "explore/?view=per_client")
    shown = chart("oltp_read_write").lines()
    chart("oltp_read_write").press("Embed")
    frame = clipboard()
    page.route("**/blog/", lambda route: route.fulfill(content_type="text/html", body=frame))
    page.goto("/blog/")
    assert chart(within=page.frame_locator("iframe")).lines() == shown


@pytest.mark.parametrize("width", [375, 900])
def test_each_bar_has_its_whole_name_above_it_in_a_frame_of_any_size(page, visit, chart, painted, width):
    page.set_viewport_size({"width": width, "height": 480})
    visit("nuc-fileio", "explore/embed/")
    bars = chart().read("data.datasets.map(({ label }) => label)")
    middles = [chart().position(label, 0)["y"] for label in bars]
    texts = list({(each["x"], each["y"]): each for each in painted() if each["align"] == "left"}.values())
    for label, above, middle in zip(bars, [-20, *middles], middles, strict=False):
        assert "".join(each["text"] for each in texts if above + 20 < each["y"] < middle) == label
    assert len(bars) == 18


def test_a_comparisons_picture_has_its_verdict(page, visit, chart, painted):
    visit("mariadb-allocators", "compare/?baseline.kernel=4.4.0-104")
    with page.expect_download():
        chart("oltp_read_write").press("PNG")
    texts = [each["text"] for each in painted()]
    assert "Regression" in texts
    assert any(text.startswith(f"{GLIBC} against glibc · 4.4.0-104 · none: regression") for text in texts)


def test_put_the_kernel_along_the_axis_with_a_panel_for_each_allocator(
    page, visit, choose, chart, check_page
):
    visit("mariadb-allocators", "explore/")
    with choose():
        page.get_by_label("Along the x axis").select_option("kernel")
    with choose():
        page.get_by_label("A panel for each").select_option("allocator")
    glibc, tcmalloc = (chart(f"oltp_read_only · allocator {name}") for name in ("glibc", "tcmalloc"))
    assert glibc.read("scales.x.ticks.map(tick => tick.label)") == ["4.4.0-104", "4.4.0-109"]
    assert glibc.read("scales.y.max") == tcmalloc.read("scales.y.max")
    check_page()
    with choose():
        page.get_by_role("link", name="Enlarge oltp_read_write · allocator glibc").click()
    assert chart().lines()["256"] == {0: 227_077, 1: 164_281}
