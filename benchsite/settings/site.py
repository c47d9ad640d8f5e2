"""How the Django project is put together."""

from benchsite.settings.environment import env

DEBUG = env.bool("BENCHSITE_DEBUG", False)

INSTALLED_APPS = [
    "benchsite",
    "apps.projects",
    "apps.results",
    "apps.analysis",
    "apps.alerts",
    "apps.judging",
    "apps.worker",
    "apps.api",
    "apps.dashboard",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "benchsite.middleware.observe_requests",
    "benchsite.hosts.refuse_foreign_hosts",
    "benchsite.server.refusals.RefusalMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "apps.dashboard.refused_forms.return_to_pages",
    "apps.dashboard.sent_forms.carry_out_once",
    "apps.api.outages.OutageMiddleware",
]

ROOT_URLCONF = "benchsite.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
