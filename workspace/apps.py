from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "workspace"

    def ready(self) -> None:
        from storage import jobs
        from workspace.jobs import generation, reply
        from workspace.services import approvals, messages

        jobs.handlers[approvals.JOB] = jobs.Handler(generation.run, generation.interrupt)
        jobs.handlers[messages.JOB] = jobs.Handler(reply.run, reply.interrupt)
        jobs.chores.append(approvals.expire_unanswered)
