from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "workspace"

    def ready(self) -> None:
        from audit import erasure
        from storage import jobs
        from team import connection_test
        from workspace.connection_test import steps
        from workspace.jobs import generation, reply
        from workspace.services import approvals, messages, retention

        jobs.handlers[approvals.JOB] = jobs.Handler(generation.run, generation.interrupt)
        jobs.handlers[messages.JOB] = jobs.Handler(reply.run, reply.interrupt)
        jobs.chores.append(approvals.expire_unanswered)
        erasure.finders.append(retention.find)
        connection_test.suites.append(steps)
