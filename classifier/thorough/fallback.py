"""What happens to a thorough version whose networks stayed behind in a backup or an archive."""

from annotation import audit
from annotation.db.locks import locked
from annotation.jobs.due import want
from annotation.models import Project
from classifier.models import ModelOptions
from classifier.predictions import prediction_rows
from classifier.raters import versions


def fall_back(project: Project) -> None:
    """Put the latest quick version to use in its place. Its own predictions and scores stay."""
    if not project.model_options.filter(active__encoder__gt="", active__tuning=None).exists():
        return
    with locked(project):
        for options in ModelOptions.of_each(project):
            if not (lost := options.active) or not lost.lacks_networks:
                continue
            if quick := versions.latest_quick(project, options.asked):
                versions.activate(project, quick)
                prediction_rows.update(quick, whole_corpus=lost.whole_corpus)
            else:
                options.active, options.previous = None, lost
                options.save()
                versions.want_training(project, options.asked)
            audit.record(project, "models", versions.lost_networks(lost), by=None)
            want(project, "suggest", "watch_models", "order")


def fall_back_everywhere() -> list[Project]:
    """Do so after a restore, and return the projects where it was needed."""
    projects = list(Project.objects.filter(model_options__active__encoder__gt="").distinct())
    for project in projects:
        fall_back(project)
    return projects
