"""What `train --model thorough` says and does before it starts."""

import os
from collections.abc import Callable

from annotation.codebook import Question
from annotation.models import Project
from classifier.thorough import tunings
from classifier.thorough.estimates import estimate

# As a job's process has.
NICENESS = 5


def announce(
    project: Project, questions: list[Question], notice: Callable[[str], None]
) -> list[Question]:
    """Say how long each will take, lower this process's priority, and return those to train."""
    ready = tunings.trainable(project, questions)
    for question in questions:
        prefix = f"{question.name}: " if len(questions) > 1 else ""
        if question not in ready:
            notice(f"{prefix}It has too little gold for the thorough model, and is left out.")
        elif begun := tunings.under_way(project).filter(question=question.id).first():
            notice(f"{prefix}A training has begun already, and is {begun.progress:.0%} done.")
        else:
            notice(f"{prefix}{estimate(project, question)}")
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    return ready
