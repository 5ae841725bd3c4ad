from django.apps import AppConfig
from django.db.backends.signals import connection_created

from annotation import sql
from annotation.jobs.kinds import JobKind, register


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        connection_created.connect(sql.tune_connection)
        register(JobKind("settle", "Apply changed rules", "annotation.work.standing.settle_job"))
        register(JobKind("redraw", "Draw the blind sample", "annotation.items.blind.redraw_job"))
        for name, title, function in (
            ("code_again", "Send items for coding again", "editor.rounds.code_again_job"),
            ("map_names", "Move a name's answers", "team.mapping.map_names_job"),
            ("second_answers", "Ask for second answers", "projects.configuring.second_answers_job"),
        ):
            register(JobKind(name, title, f"annotation.{function}"))
        deleting = "annotation.projects.deleting.delete_job"
        register(JobKind("delete", "Delete a project", deleting, heavy=True))
