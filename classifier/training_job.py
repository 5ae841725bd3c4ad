"""The job that trains. It loads scikit-learn only once it knows that there is work to do."""

from django.db import transaction

from annotation.jobs.wanting import want
from annotation.models import Job
from classifier import schedule


def train_job(job: Job, *, asked: bool = False) -> None:
    project = job.project
    assert project
    # The run before this one may have taken in the changes that made it due.
    if project.item_count and (asked or schedule.training_is_due(project)):
        from classifier.training import train_project

        label_here = project.item_count <= schedule.BLOCK_SIZE
        train_project(project, asked=asked, label_here=label_here, progress=job.show_progress)
    with transaction.atomic():
        want(project, "watch_models")
