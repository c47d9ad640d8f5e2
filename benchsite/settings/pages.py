"""Templates, static files and the Content-Security-Policy."""

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "apps.dashboard.access.project_context",
            ],
            "builtins": [
                "django.templatetags.static",
                "apps.dashboard.templatetags.components",
                "apps.dashboard.templatetags.figures",
                "apps.dashboard.templatetags.sparkline",
            ],
        },
    }
]
FORM_RENDERER = "apps.dashboard.rendering.FormRenderer"
CSRF_FAILURE_VIEW = "apps.dashboard.errors.csrf_failure"

STATIC_URL = "/static/"
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "apps.dashboard.rendering.VersionedStorage"},
}
# Files are served from the installed packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
# A year: a file's address changes with its content.
WHITENOISE_MAX_AGE = 365 * 24 * 3600

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
