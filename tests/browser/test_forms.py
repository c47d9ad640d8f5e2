"""What every form does when it is sent twice, too late, or from a stale page."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from apps.projects.models import Role
from apps.results.models import Note
from tests.people import PASSWORD, person
from tests.samples import nightly

# Two requests, as a browser without scripts would send them.
SEND_TWICE = """form => Promise.all([1, 2].map(() =>
    fetch(form.action, { method: "POST", redirect: "manual", body: new URLSearchParams(new FormData(form)) })))"""


@pytest.fixture(autouse=True)
def ada(project, sign_in):
    sign_in(person("ada", project, Role.ADMIN))


@pytest.fixture
def run_page(api, page):
    (run,) = api.post(nightly(0, workloads=1))
    page.goto(f"/p/mysql/runs/{run['id']}/")
    return page.url


def test_a_form_that_is_sent_twice_is_carried_out_once(page, run_page, project, press):
    note = page.get_by_label("Note", exact=True)
    note.fill("twice")
    page.locator("form", has=note).evaluate(SEND_TWICE)
    assert Note.objects.count() == 1
    page.reload()
    note.fill("twice")
    press("Add note")
    expect(page.get_by_text("twice", exact=True)).to_have_count(2)
    expect(note).to_have_value("")

    page.goto("/p/mysql/settings/tokens/")
    page.get_by_label("Name", exact=True).fill("nightly")
    page.get_by_role("button", name="Create token").evaluate(
        "it => { it.click(); setTimeout(() => it.click()) }"
    )
    expect(page.get_by_text("Your new token")).to_be_visible()
    page.reload()
    expect(page.get_by_text("had been sent already")).to_be_visible()
    assert project.tokens.filter(name="nightly").count() == 1


def test_a_refused_webhook_keeps_its_address_and_a_reload_makes_no_second(
    page, project, press, fill, settings
):
    settings.ALLOW_PRIVATE_TARGETS = True
    page.goto("/p/mysql/settings/channels/new/webhook/")
    fill("URL", "http://localhost/hook")
    fill("Only with these tags", "hardware=nuc, kernel=6.1")
    press("Add channel")
    expect(page.get_by_text("on a line of its own")).to_be_visible()
    page.reload()
    expect(page.get_by_label("URL")).to_have_value("http://localhost/hook")
    fill("Only with these tags", "hardware=nuc\nkernel=6.1")
    press("Add channel")
    expect(page.get_by_role("heading", name="Signing secret")).to_be_visible()
    page.reload()
    expect(page).to_have_url(project.channels.get().get_absolute_url())

    page.get_by_role("link", name="Edit").click()
    fill("Name", "Ops")
    project.channels.update(tags={"hardware": "xeon"})
    press("Save")
    expect(page.get_by_role("heading", name="Ops")).to_be_visible()
    assert project.channels.get().tags == {"hardware": "xeon"}


@pytest.mark.parametrize("lost", ["session", "cookies"])
def test_signing_in_again_leads_back_to_the_form_and_its_text(page, run_page, press, fill, lost):
    fill("Note", "new\ndisks")
    Session.objects.all().delete() if lost == "session" else page.context.clear_cookies()
    press("Add note")
    expect(page.get_by_text("Your session had ended")).to_be_visible()
    fill("Username", "ada")
    fill("Password", PASSWORD)
    press("Sign in")
    expect(page).to_have_url(run_page)
    expect(page.get_by_label("Note", exact=True)).to_have_value("new\ndisks")
    press("Add note")
    expect(page.get_by_text("The note was added.")).to_be_visible()
    assert Note.objects.get().text == "new\ndisks"
    page.goto(f"{run_page}add-note/")
    expect(page).to_have_url(run_page)


def test_a_refused_note_on_a_history_comes_back(page, run_page, press):
    page.goto("/p/mysql/history/")
    page.get_by_label("Note", exact=True).evaluate("field => { field.value = 'bad \\0 character' }")
    press("Add the note")
    expect(page.locator("[data-message=error]")).to_be_visible()
    expect(page.get_by_label("Note", exact=True)).to_have_value("bad \0 character")


def test_stale_settings_change_only_what_was_changed_in_them(page, api, press, fill):
    api.call("PATCH", "", {"public": True, "description": "two\nlines"})
    page.goto("/p/mysql/settings/")
    meanwhile = api.call("PATCH", "", {"public": False, "description": "new", "raw_retention_days": 9}).json()
    fill("Moving tags", "Kernel, allocator\nos version\nstorage engine")
    fill("Repository URL", "nowhere")
    press("Save")
    expect(page.get_by_text("Give its web address")).to_be_visible()
    fill("Repository URL", "")
    press("Save")
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    assert api.get("") == meanwhile | {
        "moving_tags": ["kernel", "allocator", "os", "version", "storage engine"]
    }


@pytest.mark.parametrize("in_inbox", [False, True])
def test_triage_from_a_stale_page_is_refused_and_keeps_its_note(page, api, project, press, fill, in_inbox):
    api.post(*(nightly(night, 0.7 if night == 6 else 1, workloads=1) for night in range(7)))
    alert = project.alerts.get()
    page.goto("/p/mysql/alerts/" if in_inbox else alert.get_absolute_url())
    api.call("PATCH", f"alerts/{alert.id}/", {"state": "acknowledged"})
    if in_inbox:
        page.get_by_label(f"Select alert {alert.id}").check()
    fill("Note", "only noise")
    press("Dismiss")
    expect(page.get_by_text("has become acknowledged")).to_be_visible()
    assert project.alerts.get().state == "acknowledged"
    press("Dismiss")
    expect(page.get_by_text("1 alert marked as dismissed.")).to_be_visible()
    assert alert.events.filter(action="dismissed", note="only noise").exists()


def test_a_setting_that_may_withdraw_an_alert_asks_first_and_keeps_what_was_typed(
    api, page, fill, press, check_page
):
    api.post(*map(nightly, range(8)), nightly(8, 0.7, kernel="6.2"))
    page.goto("/p/mysql/settings/")
    fill("Description", "Nightly")
    fill("Moving tags", "os")
    press("Save")
    expect(page.get_by_role("alert")).to_contain_text("may withdraw 1 alert")
    check_page()
    press("Save anyway")
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    assert {"description": "Nightly", "moving_tags": ["os"]}.items() <= api.get("").items()
