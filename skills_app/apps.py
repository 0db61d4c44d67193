from django.apps import AppConfig


class SkillsConfig(AppConfig):
    name = "skills_app"
    verbose_name = "Skills and evals"

    def ready(self) -> None:
        from audit import erasure
        from skills_app import retention
        from skills_app.evals import runner, runs
        from storage import jobs

        jobs.handlers[runs.JOB] = jobs.Handler(runner.run, runs.interrupt)
        erasure.finders.append(retention.find)
