"""The codebook that a .qdpx was coded under."""

from annotation.codebook import Codebook, spec
from annotation.errors import InputError
from annotation.formats.refi.codes import QUESTION_NAME, LabelTree, Spec
from annotation.formats.refi.project_file import ProjectFile

_WHOLE_TEXT = "whole text"


def codebook_of(project: ProjectFile, notices: list[str]) -> Codebook:
    """Return a question of passages with all codes, and one of labels for codes on whole texts.

    Our own export has the codebook itself.
    """
    if project.own:
        return project.own.codebook
    contents = project.contents
    if not project.tree.labels:
        raise InputError(f"{project.name} has no code that can be applied.")
    notices += [f"{project.name}: {notice}" for notice in project.tree.notices]
    questions: list[Spec] = [
        {"name": QUESTION_NAME, "kind": "passages", "labels": project.tree.labels}
    ]
    wholes = {one.code for source in contents.sources for one in source.codings if not one.span}
    if labels := LabelTree(contents.codes, only=wholes).labels:
        questions.append({"name": _WHOLE_TEXT, "multiple": True, "labels": labels})
    name = contents.name or project.name.rpartition(".")[0]
    return spec.from_spec(
        {"name": name, "guidelines": contents.description, "questions": questions}
    )
