"""Walks the whole URL table. A route that is not understood here fails the walk until it is entered below."""

import itertools
import re

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from apps.alerts.bisection.starting import NewBisection, start
from apps.alerts.delivery.outbox import enqueue_test
from apps.alerts.models import Severity
from apps.formats.source import Source
from apps.judging.pins import pin
from apps.projects.accounts.invitations import invite
from apps.projects.creation import create_project
from apps.projects.models import Role, Scope
from apps.projects.tokens import create_token
from apps.results.attachments import put_attachments
from tests.conftest import Api
from tests.people import browser_of, person
from tests.samples import nightly

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
# It is in every text of the private project but its name, which addresses repeat.
SECRET = "hushhush"
PROJECT = "<slug:project>"

# The routes outside projects, each with an address that it matches.
OPEN_ROUTES = {
    "": "/",
    "healthz": "/healthz",
    "healthz/": "/healthz/",
    "readyz": "/readyz",
    "metrics": "/metrics",
    "runner.sh": "/runner.sh",
    "api/v1/schema": "/api/v1/schema",
    "api/v1/schema/": "/api/v1/schema/",
    "^api/v1/docs/?$": "/api/v1/docs/",
    "^api/": "/api/v2/",
    "account/": "/account/",
    "invitations/<secret>/": "/invitations/guessed/",
    "sign-in/": "/sign-in/",
    "sign-in/once/<secret>/": "/sign-in/once/guessed/",
    "sign-in/reset/<uidb64>/<token>/": "/sign-in/reset/MQ/guessed/",
    "sign-in/oidc/": "/sign-in/oidc/",
    "sign-in/oidc/callback/": "/sign-in/oidc/callback/",
    "sign-out/": "/sign-out/",
}
SITE_ADMIN_ROUTES = {"projects/new/", "people/", "people/<id:id>/standing/", "people/<id:id>/reset/"}


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def project_routes():
    return [route for route in routes() if PROJECT in route]


def fill(project, word):
    """Gives a project one thing of each kind. Returns their ids, by what precedes an id in an address."""
    nights = [nightly(n, 0.7 if n == 8 else 1, workloads=1, hardware=word) for n in range(9)]
    Api(project).post(*(night | {"commit": word} for night in nights))
    alert, owner = project.alerts.get(), person(f"{word}-owner", project, Role.ADMIN)
    channel = project.channels.create(
        kind="slack", name=word, min_severity=Severity.values[0], config={"url": f"https://{word}.invalid/"}
    )
    create_token(project, Scope.READ, word)
    invite(project, Role.VIEWER, by=owner, note=word)
    project.metrics.update(unit=word)
    project.studies.create(name="study", text=word)
    put_attachments(alert.run, [Source(word.encode(), "iostat.log")], may_replace=False)
    return {
        "runs": alert.run_id,
        "notes": alert.run.notes.create(text=word).id,
        "alerts": alert.id,
        "baselines": pin(project.runs.earliest("id"), word).id,
        "bisections": start(project, NewBisection(alert=alert.id, good=f"{word}-0", commits=[word])).id,
        "channels": channel.id,
        "deliveries": enqueue_test(channel).id,
        "metrics": project.metrics.first().id,
        "members": project.members.get().id,
        "invitations": project.invitations.get().id,
        "tokens": project.tokens.get(name=word).id,
        "people": owner.id,
    }


def address(route, slug, *owners):
    """The route's first id is that of the first owner, and so on; the last owner has all the rest."""
    ids = itertools.chain(owners, itertools.repeat(owners[-1]))
    path = re.sub(r"(\w+)/<id:\w+>", lambda found: f"{found[1]}/{next(ids)[found[1]]}", route)
    path = path.replace(PROJECT, slug).replace("new/<slug:kind>", "new/slack").replace("<path:name>", "qps")
    path = re.sub(r"studies/<str:\w+>", "studies/study", path)
    path = path.replace("<str:attachment>", "iostat.log")
    assert "<" not in path, f"Say what to put into {route}"
    return f"/{path}"


def stored():
    ours = [model for model in apps.get_models() if model.__module__.startswith("apps.")]
    users = User.objects.values_list("username", "password", "is_active", "is_superuser")
    return [list(users.order_by("pk")), *(list(model.objects.order_by("pk").values()) for model in ours)]


def call(client, method, path):
    response = client.generic(method, path, "{}", "application/json")
    assert response.status_code < 500, (method, path)
    assert SECRET not in f"{response.getvalue()}{response.headers}", (method, path)
    return response


def is_refusal(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/sign-in/?next=")
    return to_sign_in or response.status_code in (401, 403, 404, 405)


@pytest.fixture
def private(db):
    project = create_project("private", description=SECRET)
    project.ids = fill(project, SECRET)
    return project


@pytest.fixture
def other(db):
    return create_project("other")


def outsider(kind, other):
    if kind == "stranger":
        return Client()
    if kind == "token":
        return Api(other, Scope.ADMIN).client
    return browser_of(person("outsider", other, Role.ADMIN))


def test_every_route_is_understood():
    assert set(routes()) - set(project_routes()) == {*OPEN_ROUTES, *SITE_ADMIN_ROUTES}
    for route, path in OPEN_ROUTES.items():
        assert resolve(path).route == route


def test_the_walk_reaches_things_that_exist(private):
    """Else a 404 would prove nothing."""
    admin = browser_of(User.objects.create_superuser("admin"))
    answers = {route: admin.get(address(route, "private", private.ids)) for route in project_routes()}
    missing = [route for route, answer in answers.items() if answer.status_code == 404]
    # Nobody may embed a private project's charts.
    assert [route for route in missing if not route.endswith("/embed/")] == []
    assert sum(SECRET.encode() in answer.getvalue() for answer in answers.values()) > 20


@pytest.mark.parametrize("kind", ["stranger", "non-member", "token"])
def test_a_private_project_shows_nothing_to_an_outsider(private, other, kind):
    client, before = outsider(kind, other), stored()
    for route in [*project_routes(), *SITE_ADMIN_ROUTES]:
        path = address(route, "private", private.ids)
        answers = {method: call(client, method, path) for method in METHODS}
        assert [method for method, answer in answers.items() if not is_refusal(answer)] == [], path
        # It does not even show that it exists. The names are as long, so the answers must be too.
        found, absent = answers["GET"], call(client, "GET", address(route, "nothing", private.ids))
        assert (found.status_code, len(found.content)) == (absent.status_code, len(absent.content)), path
    for path, method in itertools.product(OPEN_ROUTES.values(), METHODS):
        assert b"/private/" not in call(client, method, path).getvalue()
    assert stored() == before


def test_ids_in_an_address_do_not_cross_projects(private, other):
    """Another project's id is refused, or is answered just as one that nobody has."""
    private.runs.update(analysed_at=None)
    own, client, before = fill(other, "own"), outsider("non-member", other), stored()
    for route in project_routes():
        # Each of its ids in turn is the first foreign one.
        for own_ids in range(route.count("<id:")):
            path = address(route, "other", *[own] * own_ids, private.ids)
            nowhere = address(route, "other", *[own] * own_ids, dict.fromkeys(own, 999_999))
            for method in METHODS:
                answer = call(client, method, path)
                if answer.status_code not in (400, 404, 405):
                    assert answer.content == call(client, method, nowhere).content, (method, path)
    assert stored() == before


def test_ids_in_a_query_or_a_body_do_not_cross_projects(private, other):
    own, client, before = fill(other, "own"), outsider("non-member", other), stored()
    ours, theirs, api = own["runs"], private.ids["runs"], "/api/v1/projects/other/"
    sides = f"?baseline.run={ours}&candidate.run={theirs}"
    answers = [
        client.get(f"{api}compare/{sides}"),
        client.get(f"{api}history/?workload=w&metric=qps&cursor={theirs}"),
        client.get(f"/p/other/compare/{sides}"),
        client.get(f"/p/other/compare/csv/{sides}"),
        client.get(f"/p/other/compare/ticked/?run={ours}&run={theirs}", follow=True),
        client.post(f"{api}baselines/", {"run": theirs}, "application/json"),
        client.post("/p/other/history/note/", {"run": theirs, "text": "mine"}),
        client.post(f"/p/other/runs/{ours}/remove-note/", {"note": private.ids["notes"]}),
        client.post("/p/other/alerts/triage/", {"alert": private.ids["alerts"], "state": "dismissed"}),
    ]
    assert [answer.request for answer in answers if SECRET.encode() in answer.getvalue()] == []
    assert stored() == before


def test_a_viewer_changes_nothing_and_an_editor_reaches_no_settings(private):
    viewer, editor = (browser_of(person(role, private, role)) for role in (Role.VIEWER, Role.EDITOR))
    before = stored()
    for route in project_routes():
        path = address(route, "private", private.ids)
        if re.search("/(settings|channels)/", route):
            for client, method in itertools.product((viewer, editor), ("GET", "POST", "PATCH", "DELETE")):
                assert call(client, method, path).status_code in (403, 405), (method, path)
        elif route.startswith("api/") or viewer.get(path).status_code == 405:
            for method in ("POST", "PUT", "PATCH", "DELETE"):
                assert call(viewer, method, path).status_code in (403, 405), (method, path)
    assert stored() == before
