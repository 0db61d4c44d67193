"""Settings, from the environment and from `.env`. docs/configuration.md lists them."""

import os
from pathlib import Path

import environ
import platformdirs

from config.environment import codegen_options
from config.keys import stored_key

PACKAGE_DIR = Path(__file__).resolve().parent
IN_CHECKOUT = (PACKAGE_DIR.parent / "package.json").exists()
# The wheel carries templates/ and static/ inside this package.
BASE_DIR = PACKAGE_DIR.parent if IN_CHECKOUT else PACKAGE_DIR

env = environ.Env()
environ.Env.read_env(
    env.str("GLOBEWRIGHT_ENV_FILE", "") or (BASE_DIR if IN_CHECKOUT else Path.cwd()) / ".env"
)

DATA_DIR = Path(
    env.str("GLOBEWRIGHT_DATA_DIR", "")
    or (BASE_DIR / ".data" if IN_CHECKOUT else platformdirs.user_data_dir("globewright"))
).resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = env.str("SECRET_KEY", "") or stored_key(DATA_DIR / "secret.key")
# Apart from SECRET_KEY, so that rotating that one leaves the audit chain and stored API keys readable.
AUDIT_KEY = env.str("AUDIT_KEY", "") or stored_key(DATA_DIR / "audit.key")
ENCRYPTION_KEY = env.str("ENCRYPTION_KEY", "") or stored_key(DATA_DIR / "encryption.key")
ADMIN_PASSWORD = env.str("GLOBEWRIGHT_ADMIN_PASSWORD", "")

DEBUG = False
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

AI_MODEL = env.str("AI_MODEL", "").strip()
AI_PROVIDER = env.str("AI_PROVIDER", "").strip()
AI_BASE_URL = env.str("AI_BASE_URL", "").strip()
AI_API_KEY = env.str("AI_API_KEY", "").strip()
AI_KEYS = {
    "openai": env.str("OPENAI_API_KEY", "").strip(),
    "anthropic": env.str("ANTHROPIC_API_KEY", "").strip(),
    "gemini": (env.str("GOOGLE_GENERATIVE_AI_API_KEY", "") or env.str("GEMINI_API_KEY", "")).strip(),
}
AI_DEADLINE = float(env.str("AI_DEADLINE", "") or 600)
AI_IDLE_TIMEOUT = float(env.str("AI_IDLE_TIMEOUT", "") or 120)

CESIUM_ION_TOKEN = env.str("CESIUM_ION_TOKEN", "")
GLOBE_ORIGIN = env.str("GLOBE_ORIGIN", "")
# None enables every tool.
ENABLED_CESIUM_TOOLS = env.list("ENABLED_CESIUM_TOOLS", default=None)
CODEGEN_OPTIONS = codegen_options(os.environ, ion_available=bool(CESIUM_ION_TOKEN))

INSTALLED_APPS = [
    "workspace",
    "team",
    "skills_app",
    "audit",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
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

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "globewright.sqlite3",
        "OPTIONS": {
            # Without IMMEDIATE, concurrent read-then-write transactions fail instead of waiting.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

LOGIN_URL = "/login/"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
# How long an invitation link works.
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600
TIME_ZONE = env.str("TIME_ZONE", "UTC")
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "team.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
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
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    # Swagger UI would otherwise send the schema's address to a public validator.
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# Seams by which a lower app reaches a higher one without importing it.
CURRENT_OPTIONS = "team.policy.current_options"
MODEL_FOR = "team.connections.model_for"
AUDIT_ERASERS = ["workspace.services.retention.erase"]
AUDIT_SECRETS = ["team.keys.secrets"]
