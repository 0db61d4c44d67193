from django.apps import AppConfig
from django.core.checks import Tags, register


class TeamConfig(AppConfig):
    name = "team"

    def ready(self) -> None:
        from audit import redaction
        from team import checks, keys

        redaction.secret_sources.append(keys.secrets)
        register(checks.variables)
        register(checks.stored_keys, Tags.database)
