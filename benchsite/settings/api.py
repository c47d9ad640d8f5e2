"""The REST API, and the limits on what it takes."""

from importlib.metadata import version

from apps.formats.model import Limits
from benchsite.settings.environment import env

UPLOAD_LIMITS = Limits(
    body_bytes=env.int("BENCHSITE_MAX_BODY_BYTES", Limits.body_bytes),
    measurements=env.int("BENCHSITE_MAX_MEASUREMENTS", Limits.measurements),
    runs=env.int("BENCHSITE_MAX_RUNS", Limits.runs),
    configurations=env.int("BENCHSITE_MAX_CONFIGURATIONS", Limits.configurations),
    tags=env.int("BENCHSITE_MAX_TAGS", Limits.tags),
    name_chars=env.int("BENCHSITE_MAX_NAME_CHARS", Limits.name_chars),
    json_depth=env.int("BENCHSITE_MAX_JSON_DEPTH", Limits.json_depth),
)
UPLOADS_PER_MINUTE = env.int("BENCHSITE_MAX_UPLOADS_PER_MINUTE", 12_000)
# A sweep may come as a file for each point and repeat.
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.api.authentication.BearerAuthentication",
        "apps.api.authentication.BrowserAuthentication",
    ],
    "DEFAULT_RENDERER_CLASSES": ["apps.api.rendering.JsonRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "apps.api.rendering.FirstRenderer",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "apps.api.problems.handle",
    # `?format=` names an upload's format.
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Benchsite API",
    "VERSION": version("benchsite"),
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": r"/api/v1(/projects/\{project\})?",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "PREPROCESSING_HOOKS": ["apps.api.schema.with_trailing_slash"],
    "PATH_CONVERTER_OVERRIDES": {"id": {"type": "integer", "minimum": 1}},
    "COMPONENT_SPLIT_PATCH": False,
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "POSTPROCESSING_HOOKS": [],
}
