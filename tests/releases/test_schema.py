import copy
import gzip
import json
from pathlib import Path

import pytest

from tests.releases.breaks import breaks

RELEASED = sorted(Path(__file__).parent.glob("*/openapi.json.gz"))
RUNS = "/api/v1/projects/{project}/runs/"


@pytest.fixture
def schema(client, db):
    return client.get("/api/v1/schema/").json()


def test_no_released_route_or_field_is_broken(schema):
    assert RELEASED
    for path in RELEASED:
        assert breaks(json.loads(gzip.decompress(path.read_bytes())), schema) == []


def component(schema, name):
    return schema["components"]["schemas"][name]


@pytest.mark.parametrize(
    "change",
    [
        lambda schema: schema["paths"][RUNS].pop("get"),
        lambda schema: schema["paths"][RUNS]["get"]["parameters"].pop(0),
        lambda schema: schema["paths"][RUNS]["get"]["parameters"][0].update(required=True),
        lambda schema: schema["paths"][RUNS]["post"]["requestBody"]["content"].pop("multipart/form-data"),
        lambda schema: component(schema, "PairPoint")["properties"].pop("change_pct"),
        lambda schema: component(schema, "RunSummary")["properties"]["id"].update(type="string"),
        lambda schema: component(schema, "RunInput")["required"].append("commit"),
        lambda schema: component(schema, "NewNote")["properties"]["text"].update(maxLength=5),
    ],
)
def test_a_break_is_found(schema, change):
    changed = copy.deepcopy(schema)
    change(changed)
    assert breaks(schema, changed)


def test_an_addition_is_no_break(schema):
    changed = copy.deepcopy(schema)
    for name in ("RunSummary", "RunInput"):
        component(changed, name)["properties"]["new"] = {"type": "string"}
    assert breaks(schema, changed) == []
