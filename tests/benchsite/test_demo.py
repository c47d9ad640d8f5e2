from apps.dashboard.studies.exhibits import Exhibit
from apps.dashboard.studies.writeup import WriteUp
from apps.projects.models import Project
from apps.results.models import Run, Study
from benchsite.demo import NIGHTLY, load_demo
from benchsite.demo.studies import STUDIES


def test_the_demo_is_public_credited_and_loaded_once(db):
    load_demo()
    runs = Run.objects.count()
    load_demo()
    assert Run.objects.count() == runs
    for project in Project.objects.all():
        assert project.public
        assert ("Synthetic" if project.slug == NIGHTLY else "The figures are from") in project.description


def test_the_nightly_history_raises_exactly_the_alerts_of_its_story(api_for):
    load_demo()
    api = api_for(Project.objects.get(slug=NIGHTLY))
    api.settle()
    alerts = [(a["state"], a["tags"]["allocator"], a["changed"]) for a in api.get("alerts/")["results"]]
    assert sorted(alerts, key=str) == [
        ("fixed", "glibc", {}),
        ("fixed", "jemalloc", {}),
        ("open", "glibc", {"kernel": ["6.5.0", "6.8.0"]}),
        ("withdrawn", "glibc", {}),
    ]


def test_each_study_has_a_credited_write_up_whose_charts_can_be_drawn(db):
    load_demo()
    assert {study.name for study in Study.objects.all()} == set(STUDIES)
    for study in Study.objects.all():
        exhibits = [part for part in WriteUp(study).parts if isinstance(part, Exhibit)]
        assert [exhibit.problem for exhibit in exhibits] == [""] * study.text.count("![") != []
        assert study.title
        assert "The figures are from" in study.text
