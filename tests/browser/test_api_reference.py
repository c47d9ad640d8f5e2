from playwright.sync_api import expect


def test_the_api_can_be_browsed_with_nothing_from_elsewhere(page, live_server):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/v1/docs/")
    expect(page.get_by_text("/api/v1/projects/{project}/runs/", exact=True).first).to_be_visible()
    assert all(url.startswith((live_server.url, "data:")) for url in fetched)
