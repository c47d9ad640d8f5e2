"""Uploading from the browser. The page posts to the API, so these forms only draw its fields."""

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.commands import curl_line
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.projects.access import Access
from apps.projects.models import Project
from apps.results.models import Series

# Of each kind of name. More would only make the page heavy.
MAX_OFFERED = 500
USUAL_METRICS = ("qps", "tps", "ops_per_s", "latency_p95_ms", "time_ms", "time_s")


class Optional(forms.Form):
    use_required_attribute = False


def _tag(name: str) -> forms.CharField:
    return forms.CharField(widget=forms.TextInput({"list": f"known-{name}"}))


class TagFields(Optional):
    hardware = _tag("hardware")
    kernel = _tag("kernel")
    mitigations = _tag("mitigations")
    allocator = _tag("allocator")
    tags = forms.CharField(
        label="Other tags", help_text="One name=value a line.", widget=forms.Textarea({"rows": 2})
    )


class WorkFields(Optional):
    workload = forms.CharField(widget=forms.TextInput({"list": "known-workloads", "autocomplete": "off"}))
    concurrency = forms.IntegerField(min_value=0)


class StudyFields(Optional):
    study = forms.CharField(
        help_text="A name, old or new. Its runs raise no alert and join no baseline.",
        widget=forms.TextInput({"list": "known-studies", "autocomplete": "off"}),
    )


class RunFields(Optional):
    commit = forms.CharField()
    branch = forms.CharField()
    started_at = forms.CharField(
        help_text="Such as 2018-01-12 09:00, in UTC. By default the file's time, else now."
    )
    format = forms.CharField(help_text="Overrides detection, such as sysbench.")
    notify = forms.BooleanField(label="Send alerts to the channels", initial=True)


@project_page(Access.UPLOAD)
def upload(request: ProjectRequest) -> HttpResponse:
    context = {
        "work_fields": WorkFields(),
        "study_fields": StudyFields(initial={"study": request.GET.get("study")}),
        "tag_fields": TagFields(),
        "run_fields": RunFields(),
        "known": {name: values[:MAX_OFFERED] for name, values in _known(request.project).items()},
        "max_bytes": settings.UPLOAD_LIMITS.body_bytes,
        "curl": curl_line(request),
    }
    return render(request, "dashboard/upload.html", context)


def _known(project: Project) -> dict[str, list[str]]:
    """What the page's boxes offer, by the names of their lists."""
    configurations = list(project.configurations.values_list("tags", flat=True))
    tag_names = sorted({*FIRST_CLASS_TAGS, *(name for tags in configurations for name in tags)})
    workloads = Series.objects.filter(metric__project=project).values_list("workload", flat=True)
    metrics = project.metrics.order_by("name").values_list("name", flat=True)
    return {
        **{
            name: sorted({tags[name] for tags in configurations if name in tags}) for name in FIRST_CLASS_TAGS
        },
        "workloads": list(workloads.order_by("workload").distinct()[:MAX_OFFERED]),
        "metrics": list(dict.fromkeys([*metrics[:MAX_OFFERED], *USUAL_METRICS])),
        "studies": list(project.studies.order_by("-id").values_list("name", flat=True)[:MAX_OFFERED]),
        "tags": tag_names,
        "headers": ["concurrency", "workload", "repeats", "commit", "date", *tag_names],
    }


urlpatterns = [route("upload/", upload, "upload")]
