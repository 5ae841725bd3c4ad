"""The errors that are a user's to fix. Pages, API and commands show their message as it is."""

from collections.abc import Sequence


class InputError(ValueError):
    """Bad input. The message is one sentence that names the cause."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class ConflictError(InputError):
    """Sound input that clashes with what someone else has done since."""


class ChoiceError(InputError):
    """Input that can be read in several ways. Each choice is a value for the field."""

    def __init__(self, message: str, *, field: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(message, field=field)
        self.choices = list(choices)
        # The first rows of the table in question, header first, for a page to show.
        self.preview: list[list[str]] = []


class UnknownLabelsError(InputError):
    """A file has labels that the codebook lacks."""

    def __init__(self, message: str, *, labels: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.labels = list(labels)
