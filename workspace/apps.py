from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_migrate, pre_delete


class WorkspaceConfig(AppConfig):
    name = "workspace"

    def ready(self) -> None:
        from audit import erasure
        from storage import jobs
        from team import connection_test
        from workspace.connection_test import steps
        from workspace.jobs import generation, reply
        from workspace.services import conversations, messages
        from workspace.services.datasets import unread
        from workspace.services.erasure import retention
        from workspace.services.generations import approvals

        jobs.handlers[approvals.JOB] = jobs.Handler(generation.run, generation.interrupt)
        jobs.handlers[messages.JOB] = jobs.Handler(reply.run, reply.interrupt)
        jobs.chores.append(approvals.expire_unanswered)
        erasure.finders.append(retention.find)
        connection_test.suites.append(steps)
        post_migrate.connect(unread.read_all, sender=self)
        pre_delete.connect(conversations.stop_work_of, sender=settings.AUTH_USER_MODEL)
