from django.apps import AppConfig
from django.db.backends.signals import connection_created

from annotation.db import sql
from annotation.jobs.kinds import JobKind, register


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        connection_created.connect(sql.tune_connection)
        for name, title, function, limit in (
            ("settle", "Apply changed rules", "annotation.answers.gold.settle_job", 10_000),
            ("redraw", "Draw the blind sample", "annotation.items.blind.redraw_job", 10_000),
            (
                "code_again",
                "Send items for coding again",
                "annotation.rounds.recoding.code_again_job",
                500,
            ),
            (
                "map_names",
                "Move a name's answers",
                "annotation.team.loaded_names.map_names_job",
                2_000,
            ),
            (
                "set_aside",
                "Set answers aside or put them back",
                "annotation.team.set_aside.set_aside_job",
                2_000,
            ),
        ):
            register(JobKind(name, title, function, request_limit=limit))
        asking = "annotation.projects.project_settings.second_answers_job"
        register(JobKind("second_answers", "Ask for second answers", asking))
        deleting = "annotation.projects.lifecycle.delete_job"
        register(JobKind("delete", "Delete a project", deleting, heavy=True))
        emptying = "annotation.db.disk.empty_log_job"
        register(JobKind("empty_log", "Wipe deleted rows from the log", emptying, rest=1))
        rewriting = "annotation.db.disk.rewrite_job"
        register(JobKind("rewrite", "Wipe deleted rows from the file", rewriting, rest=60))
