from django.apps import AppConfig
from django.core.checks import Tags, register


class TeamConfig(AppConfig):
    name = "team"

    def ready(self) -> None:
        from team import checks

        register(checks.variables)
        register(checks.stored_keys, Tags.database)
