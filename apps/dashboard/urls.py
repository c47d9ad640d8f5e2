"""The pages' addresses. Each module of views lists its own."""

from apps.dashboard.views import (
    accounts,
    alerts,
    badge,
    branches,
    bulk_edits,
    channels,
    charts,
    invitations,
    matrix,
    measurements,
    members,
    oidc,
    overview,
    pending,
    people,
    picking,
    projects,
    run_actions,
    runs,
    settings,
    studies,
    tokens,
    upload,
)

app_name = "pages"

_RESULTS = (projects, overview, runs, run_actions, alerts, upload, pending, picking, badge, charts)
_STUDIES = (studies, matrix, measurements, bulk_edits)
_ADMINISTRATION = (accounts, oidc, people, settings, members, invitations, tokens, channels, branches)

urlpatterns = [pattern for views in (*_RESULTS, *_STUDIES, *_ADMINISTRATION) for pattern in views.urlpatterns]
