from django.apps import AppConfig
from django.conf import settings

from codegen import workers


class ProjectConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from audit import erasure
        from config.installation import backups
        from storage.models import Content
        from storage.threads import release_connection, with_connection

        def fetch(key: str) -> bytes:
            return with_connection(lambda: Content.objects.get(hash=key)).data

        workers.use(workers.Pool(settings.WORKER_LIMITS, fetch=fetch, before_waiting=release_connection))
        erasure.finders.append(backups.find_copy)
