from django.apps import AppConfig
from django.db.backends.signals import connection_created

from annotation import sql
from annotation.jobs.kinds import JobKind, register


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        connection_created.connect(sql.tune_connection)
        for name, title, function, limit in (
            ("settle", "Apply changed rules", "work.standing.settle_job", 10_000),
            ("redraw", "Draw the blind sample", "items.blind.redraw_job", 10_000),
            ("code_again", "Send items for coding again", "editor.rounds.code_again_job", 500),
            ("map_names", "Move a name's answers", "team.mapping.map_names_job", 2_000),
        ):
            register(JobKind(name, title, f"annotation.{function}", request_limit=limit))
        asking = "annotation.projects.configuring.second_answers_job"
        register(JobKind("second_answers", "Ask for second answers", asking))
        deleting = "annotation.projects.deleting.delete_job"
        register(JobKind("delete", "Delete a project", deleting, heavy=True))
        emptying = "annotation.disk.empty_log_job"
        register(JobKind("empty_log", "Wipe deleted rows from the log", emptying, rest=1))
