from django.contrib.auth.models import User
from playwright.sync_api import expect

from apps.projects.accounts.signin import one_time_link
from apps.projects.models import Role
from tests.people import PASSWORD, person
from tests.samples import nightly


def test_from_the_first_link_to_a_project_with_a_token(page, press, fill, check_page):
    page.goto(one_time_link(""))
    page.get_by_role("link", name="Account").click()
    check_page()
    fill("New password", PASSWORD)
    fill("New password again", PASSWORD)
    press("Set password")
    press("Sign out")

    page.goto("/projects/new/")
    fill("Username", "admin")
    fill("Password", "wrong")
    press("Sign in")
    expect(page.get_by_text("the password is wrong")).to_be_visible()
    check_page()
    fill("Password", PASSWORD)
    press("Sign in")
    fill("Name", "mysql")
    check_page()
    press("Create project")

    page.get_by_role("link", name="Settings").first.click()
    page.get_by_role("link", name="Tokens").click()
    fill("Name", "<b>nightly</b>")
    press("Create token")
    header = {"Authorization": f"Bearer {page.locator('.snippet pre').first.inner_text()}"}
    check_page()
    assert page.request.post("/api/v1/projects/mysql/runs/", data=nightly(0), headers=header).status == 201
    press("Revoke <b>nightly</b>")
    expect(page.get_by_text("The token is revoked.")).to_be_visible()


def test_a_colleague_is_invited_and_later_let_back_in(page, project, sign_in, press, fill, check_page):
    admin = User.objects.create_superuser("admin")
    person("grace", project, Role.ADMIN)
    sign_in(admin)
    page.goto("/p/mysql/settings/members/")
    page.get_by_label("Editor:").check()
    press("Create invitation")
    invitation = page.locator(".snippet pre").inner_text()
    check_page()
    press("Sign out")

    page.goto(invitation)
    check_page()
    for label, text in {"Username": "ada", "Password": PASSWORD, "Password again": PASSWORD}.items():
        fill(label, text)
    press("Create account and join")
    expect(page.get_by_text("You have joined mysql as editor.")).to_be_visible()

    sign_in(admin)
    page.goto("/p/mysql/settings/members/")
    page.get_by_label("Role of ada", exact=True).select_option("Viewer")
    press("Save the role of ada")
    expect(page.get_by_text("ada now has the viewer role.")).to_be_visible()
    page.goto("/people/")
    press("Reset link for ada")
    reset = page.locator(".snippet pre").inner_text()
    check_page()
    press("Sign out")

    page.goto(reset)
    fill("New password", "quartz ferry onion")
    fill("New password again", "quartz ferry onion")
    check_page()
    press("Save and sign in")
    expect(page.get_by_role("link", name="mysql")).to_be_visible()


def test_a_project_is_set_up_and_deleted(page, api, sign_in, press, fill, check_page):
    api.post(nightly(0, hardware="xoen"))
    sign_in()
    page.goto("/p/mysql/settings/")
    before = api.get("")
    fill("Main branch", "trunk")
    press("Save")
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    assert api.get("") == before | {"main_branch": "trunk"}
    page.get_by_label("Value", exact=True).select_option(label="hardware: xoen")
    fill("New value", "xeon")
    press("Rename")
    expect(page.get_by_text("The value is renamed.")).to_be_visible()
    check_page()

    page.get_by_role("link", name="Metrics").click()
    check_page()
    page.get_by_role("link", name="qps").click()
    before = api.get("metrics/qps/")
    fill("Minimum effect, in percent", "4.5")
    check_page()
    press("Save")
    expect(page.get_by_role("cell", name="4.5%")).to_be_visible()
    assert api.get("metrics/qps/") == before | {"min_effect_pct": 4.5}

    page.get_by_role("link", name="General").click()
    fill("Type mysql to confirm", "mysql")
    press("Delete project")
    expect(page.get_by_text("mysql is deleted.")).to_be_visible()
