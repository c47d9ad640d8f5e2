"""Uploading from the browser. The page posts to the API, so these forms only draw its fields."""

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from apps.dashboard.access import ProjectRequest, project_page, route
from apps.dashboard.commands import curl_line
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.projects.access import Access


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


class RunFields(Optional):
    workload = forms.CharField(help_text="If the file does not say.")
    concurrency = forms.IntegerField(min_value=0, help_text="If the file does not say.")
    commit = forms.CharField()
    branch = forms.CharField()
    started_at = forms.CharField(
        help_text="Such as 2018-01-12 09:00, in UTC. By default the file's time, else now."
    )
    notify = forms.BooleanField(label="Send alerts to the channels", initial=True)


class ReadingFields(Optional):
    format = forms.CharField(help_text="Overrides detection, such as sysbench.")
    metric = forms.CharField(help_text="For a wide table: what its cells are, such as qps.")
    columns = forms.CharField(
        help_text="For a wide table: what its headers are values of, such as concurrency."
    )
    ignore = forms.CharField(label="Columns to ignore", help_text="Their names, joined by commas.")
    decimal = forms.ChoiceField(
        label="Decimal mark",
        choices=[("", "Detect"), ("point", "Point: 1,234.5"), ("comma", "Comma: 1.234,5")],
    )
    date_order = forms.ChoiceField(choices=[("", "Detect"), ("dmy", "Day first"), ("mdy", "Month first")])
    sheet = forms.CharField(help_text="For a workbook: the sheet to read.")


@project_page(Access.UPLOAD)
def upload(request: ProjectRequest) -> HttpResponse:
    known = list(request.project.configurations.values_list("tags", flat=True))
    context = {
        "tag_fields": TagFields(),
        "run_fields": RunFields(),
        "reading_fields": ReadingFields(),
        "known_tags": {
            name: sorted({tags[name] for tags in known if name in tags}) for name in FIRST_CLASS_TAGS
        },
        "max_bytes": settings.UPLOAD_LIMITS.body_bytes,
        "curl": curl_line(request),
    }
    return render(request, "dashboard/upload.html", context)


urlpatterns = [route("upload/", upload, "upload")]
