"""Settings, from the environment and from `.env`. docs/configuration.md lists them."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from dotenv import load_dotenv

from config.environment import codegen_options, effort, worker_limits
from config.installation.keys import KEY_FILES, stored_or_new
from config.serving.static_files import add_headers
from workspace.monitoring import add_subject

PACKAGE_DIR = Path(__file__).resolve().parent
IN_CHECKOUT = (PACKAGE_DIR.parent / "package.json").exists()
# The wheel carries templates/ and static/ inside this package.
BASE_DIR = PACKAGE_DIR.parent if IN_CHECKOUT else PACKAGE_DIR

env = environ.Env()
ENV_FILE = env.str("GLOBEWRIGHT_ENV_FILE", "") or (BASE_DIR if IN_CHECKOUT else Path.cwd()) / ".env"
# django-environ's reader either keeps a comment in its value, or cuts every value at its first #.
load_dotenv(ENV_FILE, interpolate=False, encoding="utf-8-sig")

DATA_DIR = Path(
    env.str("GLOBEWRIGHT_DATA_DIR", "")
    or (BASE_DIR / ".data" if IN_CHECKOUT else platformdirs.user_data_dir("globewright"))
).resolve()
# A SQLite database as it was before its last migration.
UPGRADE_COPY = DATA_DIR / "before-upgrade"

SECRET_KEY, AUDIT_KEY, ENCRYPTION_KEY = (stored_or_new(name, DATA_DIR) for name in KEY_FILES)
ADMIN_PASSWORD = env.str("GLOBEWRIGHT_ADMIN_PASSWORD", "")

DEBUG = False
# The address that people use, where a proxy serves it.
PUBLIC_URL = env.str("PUBLIC_URL", "").rstrip("/")
GLOBE_ORIGIN = env.str("GLOBE_ORIGIN", "").rstrip("/")
ALLOWED_HOSTS = [
    *("localhost", "127.0.0.1", "[::1]"),
    *env.list("ALLOWED_HOSTS", default=[]),
    *(urlsplit(url).hostname for url in (PUBLIC_URL, GLOBE_ORIGIN) if url),
]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    # Probes ask each process directly.
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20

AI_MODEL = env.str("AI_MODEL", "").strip()
AI_PROVIDER = env.str("AI_PROVIDER", "").strip()
AI_BASE_URL = env.str("AI_BASE_URL", "").strip()
AI_API_KEY = env.str("AI_API_KEY", "").strip()
AI_KEYS = {
    "openai": env.str("OPENAI_API_KEY", "").strip(),
    "anthropic": env.str("ANTHROPIC_API_KEY", "").strip(),
    "gemini": (env.str("GOOGLE_GENERATIVE_AI_API_KEY", "") or env.str("GEMINI_API_KEY", "")).strip(),
}
AI_REGION = env.str("AI_REGION", "").strip()
AI_BASE_MODEL = env.str("AI_BASE_MODEL", "").strip()
AI_EFFORT = effort(os.environ)
AI_DEADLINE = float(env.str("AI_DEADLINE", "") or 600)
AI_IDLE_TIMEOUT = float(env.str("AI_IDLE_TIMEOUT", "") or 120)

CESIUM_ION_TOKEN = env.str("CESIUM_ION_TOKEN", "")
# None enables every tool.
ENABLED_CESIUM_TOOLS = env.list("ENABLED_CESIUM_TOOLS", default=None)
CODEGEN_OPTIONS = codegen_options(os.environ, ion_available=bool(CESIUM_ION_TOKEN))
WORKER_LIMITS = worker_limits(os.environ)

INSTALLED_APPS = [
    "workspace",
    "team",
    "skills_app",
    # An erasure asks the apps in this order, and this one needs to know what the others have found.
    "config",
    "audit",
    "editing",
    "storage",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "config.serving.static_files.compress_static",
    "servestatic.middleware.ServeStaticMiddleware",
    "config.serving.middleware.release_database",
    "django.middleware.security.SecurityMiddleware",
    "config.serving.middleware.security_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "config.serving.bodies.limit_bodies",
    "config.serving.middleware.name_requester",
    "config.serving.middleware.ExplainFullDisk",
    "team.people.unsent_forms.LoginRequiredMiddleware",
    "editing.repeats.once",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    # With a synchronous middleware last, Django runs the others on one thread instead of switching for each.
    "config.serving.middleware.explain_form_addresses",
]
ROOT_URLCONF = "config.urls"
ASGI_APPLICATION = "config.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

SQLITE_FILE = "globewright.sqlite3"
SQLITE_OPTIONS = {
    # Without IMMEDIATE, concurrent read-then-write transactions fail instead of waiting.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;",
}
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / SQLITE_FILE,
        "OPTIONS": SQLITE_OPTIONS,
    }
}
if env.str("DATABASE_URL", ""):
    given = env.db_url("DATABASE_URL")
    if given["ENGINE"].endswith("sqlite3"):
        DATABASES["default"]["NAME"] = given["NAME"]
    else:
        # The timeout is also how long a write waits for a database that has gone away.
        given.setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 20, "timeout": 30}
        # "sqlite" is read only by move_to_postgres.
        DATABASES = {"default": {**given, "CONN_HEALTH_CHECKS": True}, "sqlite": DATABASES["default"]}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "workspace.sockets.channel_layer.LocalLayer"}
}
if REDIS_URL := env.str("REDIS_URL", ""):
    # Pub/sub keeps nothing in Redis, so its subscriptions come back by themselves after a restart.
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL], "prefix": "globewright"},
    }

LOG_LEVEL = env.str("LOG_LEVEL", "").upper() or "INFO"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"subject": {"()": "django.utils.log.CallbackFilter", "callback": add_subject}},
    "formatters": {
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "message"],
            "timestamp": True,
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json", "filters": ["subject"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Django logs every 4xx as a warning, with a path that may hold a share or invitation token.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}

# Messages are not kept in a cookie, because a browser drops the first response to a double click.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
LOGIN_URL = "/login/"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
# How long an invitation link works.
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600
TIME_ZONE = env.str("TIME_ZONE", "") or "UTC"
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False
# The globe's frame has an opaque origin, so it needs CORS even for our own files.
SERVESTATIC_ALLOW_ALL_ORIGINS = True
SERVESTATIC_ADD_HEADERS_FUNCTION = add_headers

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "team.people.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "config.serving.bodies.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.LimitOffsetPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "PAGE_SIZE": 50,
    "EXCEPTION_HANDLER": "workspace.errors.exception_handler",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Globewright",
    "DESCRIPTION": "Send a personal token from your account page as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
}
