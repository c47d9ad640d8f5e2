import pytest

from tests.stack.site import BENCHSITE, new_site


@pytest.mark.parametrize(("bound", "status"), [("127.0.0.1", 400), ("0.0.0.0", 200)])
def test_only_a_site_that_listens_to_the_network_answers_to_any_name(bound, status):
    with new_site() as site:
        server = site.start_server((BENCHSITE, "serve", "--host", bound))
        assert server.request("GET", "/", headers={"Host": "box.lab.example"}).status == status
