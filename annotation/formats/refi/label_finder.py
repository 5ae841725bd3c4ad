"""Which question and label of a project each of a file's codes stands for."""

from functools import cache

import orjson

from annotation.codebook import SEPARATOR, Codebook, Question, fold
from annotation.errors import ChoiceError, InputError, UnknownLabelsError
from annotation.formats.headers import listing
from annotation.formats.layouts.cells import LabelNames
from annotation.formats.refi.project_file import ProjectFile


class LabelFinder:
    """Codes are known by name. Call `check` when all have been looked up."""

    def __init__(self, project: ProjectFile, codebook: Codebook) -> None:
        self.project, self.codebook = project, codebook
        name = project.options.question
        self.chosen = codebook.question(name) if name else None
        self.renames = LabelNames(None, project.options.map).renames
        self._unknown: dict[str, None] = {}
        self._unmatched: dict[str, None] = {}
        self.find = cache(self._find)
        self.question_named = cache(self._question_named)

    @property
    def notices(self) -> list[str]:
        names = listing(list(self._unmatched))
        return [f"The codebook has no question for {names}: left out."] * bool(names)

    def check(self) -> None:
        if names := list(self._unknown):
            raise UnknownLabelsError(
                f"{self.project.name} uses codes that the codebook lacks: {listing(names, 10)}. "
                "Add them, or start a new project from the file; to read one as another label, "
                "give --map.",
                labels=names[:100],
            )

    def renamed(self, question: Question, cell: str) -> str:
        """Return a cell of our own record with the labels that `--map` gives."""
        if not self.renames:
            return cell
        if question.kind == "labels":
            names = (self.renames.get(fold(name), name) for name in cell.split(SEPARATOR))
            return SEPARATOR.join(filter(None, names))
        if question.kind != "passages" or not cell.startswith("["):
            return cell
        try:
            passages = [
                one | {"label": label}
                for one in orjson.loads(cell)
                if (label := self.renames.get(fold(one["label"]), one["label"]))
            ]
        except (orjson.JSONDecodeError, LookupError, TypeError):
            return cell  # whoever reads the cell says what is wrong with it
        return orjson.dumps(passages).decode()

    def _question_named(self, name: str) -> Question | None:
        """Return the project's question for one of our own export's."""
        own, codebook = self.project.own, self.codebook
        assert own
        kind = own.codebook.question(name).kind
        alike = [one for one in codebook.questions if one.kind == kind]
        is_lone = len(alike) == sum(one.kind == kind for one in own.codebook.questions) == 1
        found = codebook.question(name) if codebook.has(name) else None
        if found not in alike:
            found = alike[0] if is_lone and kind in ("passages", "labels") else None
        if found is None:
            self._unmatched[name] = None
        return found if self.chosen in (None, found) else None

    def _find(self, guid: str, *, is_whole: bool) -> tuple[Question, str] | None:
        """Return the question and the label's name, or None for a code that is left out."""
        names, above = self.project.code_names[guid]
        renames = [self.renames[fold(name)] for name in names if fold(name) in self.renames]
        names = tuple(renames[:1]) or names
        if not names[0] or not (questions := self._questions_for(above, is_whole)):
            return None
        for name in names:
            if having := [one for one in questions if one.has(name)]:
                question = self._choose(having, name, above)
                return (question, name) if self.chosen in (None, question) else None
        self._unknown[names[0]] = None
        return None

    def _questions_for(self, above: str, is_whole: bool) -> list[Question]:
        own, codebook = self.project.own, self.codebook
        if own and own.codebook.has(above):
            return list(filter(None, [self.question_named(above)]))
        if is_whole:
            # Where no question with labels has the code, it marks all of the text.
            return [*codebook.with_labels, *codebook.with_passages]
        if not codebook.with_passages and not self.chosen:
            raise InputError(
                f"{self.project.name} holds passages, and the codebook has no question that takes "
                "them: add one, or start a new project from the file."
            )
        return list(codebook.with_passages)

    def _choose(self, having: list[Question], name: str, above: str) -> Question:
        alike = [one for one in having if one.kind == having[0].kind]
        named = [one for one in alike if fold(one.name) == fold(above)]
        if (
            best := named
            or [one for one in having if one is self.chosen]
            or alike * (len(alike) == 1)
        ):
            return best[0]
        choices = [one.name for one in alike]
        raise ChoiceError(
            f'{self.project.name} has the code "{name}", which is a label of {listing(choices)}: '
            "choose one with --question.",
            field="question",
            choices=choices,
        )
