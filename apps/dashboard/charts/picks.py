"""A form's list has one name, yet may stand for several parameters: its options are pieces of a query."""

from collections.abc import Mapping
from functools import wraps

from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect, QueryDict

from apps.dashboard.access import View

PICK = "pick"


def family(name: str, members: Mapping[str, object]) -> dict[str, str]:
    """Parameters such as `tag.kernel`."""
    return {f"{name}.{member}": str(value) for member, value in members.items()}


def unpacking_picks(view: View) -> View:
    """Sends `pick=tag.kernel%3D6.1` on to `tag.kernel=6.1`, so that the address is the one to share."""

    @wraps(view)
    def unpacked(request: HttpRequest) -> HttpResponseBase:
        if PICK not in request.GET:
            return view(request)
        query = QueryDict("&".join(request.GET.getlist(PICK)), mutable=True)
        query.update(request.GET)
        del query[PICK]
        return HttpResponseRedirect(f"{request.path}?{query.urlencode()}")

    return unpacked
