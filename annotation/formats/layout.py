"""Work out what each column of a table is, or ask."""

from dataclasses import dataclass, field
from typing import Literal

from annotation.errors import ChoiceError, InputError
from annotation.formats import headers, own
from annotation.formats.cells import NOT_AVAILABLE, LabelNames, is_yes_no, plain_number
from annotation.formats.column import group, varies_within
from annotation.formats.headers import listing, simple
from annotation.formats.options import COLUMN_OPTIONS, ReadOptions
from annotation.formats.table import Table

# What the caller is after. It settles sheets that could otherwise be read two ways.
Need = Literal["anything", "answers", "labels", "texts"]

_OF_ANSWERS = ("blind", "assisted", "independent_label")
_MOST_BINARY_CODERS = 10


@dataclass
class Layout:
    roles: dict[str, str] = field(default_factory=dict)  # role: header
    wide: dict[str, str] = field(default_factory=dict)  # annotator: header
    label_columns: dict[str, str] = field(default_factory=dict)  # label: header
    annotators_in_rows: bool = False

    @property
    def taken(self) -> set[str]:
        return {*self.roles.values(), *self.wide.values(), *self.label_columns.values()}

    @property
    def has_labels(self) -> bool:
        return bool("label" in self.roles or self.wide or self.label_columns)


class LayoutFinder:
    def __init__(self, table: Table, options: ReadOptions, names: LabelNames, need: Need) -> None:
        self.table, self.options, self.names, self.need = table, options, names, need
        self.layout = Layout(annotators_in_rows=options.annotators_in_rows)
        self.roles = self.layout.roles
        self.kept = {table.header(wanted, "metadata") for wanted in options.metadata} | {
            own.SKIPPED
        }

    @property
    def free(self) -> list[str]:
        taken = self.layout.taken | self.kept
        return [header for header in self.table.columns if header not in taken]

    def find(self) -> Layout:
        self._follow_options()
        if self.layout.annotators_in_rows:
            self.roles.setdefault("annotator", next(iter(self.table.columns)))
            return self.layout
        for role in ("item", "text", "document", "target", "date"):
            self._by_synonym(role)
        if self.options.texts_only or self.need == "texts":
            self._guess_item()
            return Layout({r: h for r, h in self.roles.items() if r not in ("annotator", "label")})
        if not self.layout.has_labels:
            exported = [header for header in self.free if header.startswith(own.WIDE_PREFIX)]
            self.layout.wide = {header.removeprefix(own.WIDE_PREFIX): header for header in exported}
        if not self.layout.wide:
            self._find_rater()
        self._guess_item()
        if self.table.questions and not self.layout.has_labels:
            self._choose_question(self.table.questions)
        elif not self.layout.has_labels:
            self._find_labels()
        self._find_valence()
        return self.layout

    def _follow_options(self) -> None:
        table, options = self.table, self.options
        for role in COLUMN_OPTIONS:
            if role != "label" and (wanted := getattr(options, role)):
                self.roles[role] = table.header(wanted, role)
        self.layout.wide = {h: h for h in (table.header(w, "wide") for w in options.wide)}
        chosen = [table.header(wanted, "label_columns") for wanted in options.label_columns]
        self.layout.label_columns = {self._label_in(header) or header: header for header in chosen}
        if options.label:
            variables = {simple(v): c for v, c in headers.coder_columns(self.free).items()}
            if simple(options.label) in variables and not options.wide:
                self.layout.wide = variables[simple(options.label)]
            else:
                self.roles["label"] = table.header(options.label, "label")
                if not options.wide and "annotator" not in self.roles and "" in variables:
                    self._labels_in_rows(variables[""])

    def _labels_in_rows(self, coders: dict[str, str]) -> None:
        """With `--label emotion`, numbered coder columns say whether that row's emotion applies."""
        keys = [h for role in ("item", "text") for h in headers.matching(role, self.free)]
        key = self.roles.get("item") or self.roles.get("text") or next(iter(keys), None)
        if key and len(self.table.columns[key].values) * 2 <= len(self.table):
            self.layout.wide = coders

    def _by_synonym(self, role: str) -> None:
        found = headers.matching(role, [h for h in self.free if h not in self.table.questions])
        if role in self.roles or not found:
            return
        if len(found) > 1 and simple(found[0]) != simple(role):
            if role == "text":
                raise self._ask(
                    f"could have its texts in {listing(found)}: choose with --text", found, role
                )
            self._notice(
                f'"{found[0]}" is read as the {role}, not {listing(found[1:])}; '
                f"--{role} changes that."
            )
        self.roles[role] = found[0]

    def _find_rater(self) -> None:
        self._by_synonym("annotator")
        annotator = self.roles.get("annotator", "")
        if not self.options.annotator and simple(annotator) in headers.UNSURE_ANNOTATORS:
            key = self.roles.get("item") or self.roles.get("text")
            if key and len(self.table.columns[key].values) == len(self.table):
                del self.roles["annotator"]
                self._notice(
                    f'"{annotator}" is kept as metadata; '
                    "if it names the annotator, give --annotator."
                )
        if "annotator" in self.roles and not any(self.table.columns[annotator].values):
            del self.roles["annotator"]
        if "annotator" in self.roles:
            for role in _OF_ANSWERS:
                self._by_synonym(role)
            if "independent_label" in self.roles and {"basis", "steered"} <= set(self.free):
                self.roles.update(basis="basis", steered="steered")
        elif self.layout.has_labels or headers.matching("label", self.free):
            self._by_synonym("model")
            if "model" in self.roles:
                self._by_synonym("confidence")

    def _guess_item(self) -> None:
        """A column such as `Argument ID` is the id, unless one of its values has two texts."""
        if "item" in self.roles:
            return
        columns = self.table.columns
        for header in self.free:
            if simple(header).endswith(" id") or simple(header) in ("no", "nr", "s no", "number"):
                text = self.roles.get("text")
                if text:
                    fits = not varies_within(columns[header].codes, columns[text]).any()
                else:
                    fits = "annotator" in self.roles or len(columns[header].values) == len(
                        self.table
                    )
                if fits:
                    self.roles["item"] = header
                    return

    def _choose_question(self, questions: list[str]) -> None:
        valences = headers.matching("valence", questions)
        fitting = list(filter(self._holds_labels, questions))
        if len(questions) == 2 and len(valences) == 1 and "category" in map(simple, questions):
            fitting = [question for question in questions if question not in valences]
        if len(questions) > 1 and len(fitting) != 1:
            raise self._ask(
                f"holds the questions {listing(questions)}: choose one with --label", questions
            )
        self.roles["label"] = (fitting or questions)[0]
        if len(questions) > 1:
            self._notice(f'Of {listing(questions)}, "{fitting[0]}" is read as the label.')

    def _find_labels(self) -> None:
        named = headers.matching("label", self.free) or headers.matching("valence", self.free)[:1]
        sure = [header for header in named if simple(header) in headers.SURE_LABELS]
        has_rater = "annotator" in self.roles or "model" in self.roles
        variables = {} if has_rater else headers.coder_columns(self.free)
        if variables:
            self._choose_variable(variables, sure)
        elif len(sure) > 1 and simple(sure[0]) != "label":
            raise self._ask(f"has labels in {listing(sure)}: choose with --label", sure)
        elif sure:
            self.roles["label"] = sure[0]
        elif flags := self._columns_named_for_labels():
            self.layout.label_columns = flags
        elif has_rater:
            self._find_labels_of_rater(named)
        else:
            self._find_labels_without_rater(named)

    def _choose_variable(self, variables: dict[str, dict[str, str]], sure: list[str]) -> None:
        if len(variables) > 1:
            raise self._ask(
                f"holds the variables {listing(list(variables))}, each with a column per "
                "annotator: choose one with --label, or give its columns with --wide",
                list(variables),
            )
        (coders,) = variables.values()
        if sure and self.need != "answers":
            raise self._ask(
                f'could be read as gold in "{sure[0]}" or as answers in '
                f"{listing(list(coders.values()))}: give --label or --wide",
                [],
            )
        self.layout.wide = coders
        if others := [h for h in self._alike([*coders.values(), *self.free]) if h in self.free]:
            self._notice(f"Not read as annotators: {listing(others)}; --wide changes that.")

    def _label_in(self, header: str) -> str:
        """The codebook's label in a header such as `Wealth`, `human_welfare` or `values.Wealth`."""
        for name in (header, header.partition(".")[2], header.partition("_")[2]):
            for spelling in (name, name.replace("_", " "), name.replace(".", " ")):
                if self.names.knows(spelling):
                    return spelling
        return ""

    def _columns_named_for_labels(self) -> dict[str, str]:
        flags = {label: header for header in self.free if (label := self._label_in(header))}
        if len(flags) < 2 or not any(self._is_yes_no(header) for header in flags.values()):
            return {}
        others = [h for h in self.free if h not in flags.values() and self._is_yes_no(h)]
        if others:
            self._notice(f"The codebook has no label for {listing(others)}: kept as metadata.")
        return flags

    def _find_labels_of_rater(self, named: list[str]) -> None:
        columns = self.table.columns
        keys = [self.roles[role] for role in ("item", "text", "target") if role in self.roles]
        rater = columns[self.roles.get("annotator") or self.roles["model"]]
        if not keys and not named and len(rater.values) == len(self.table):
            self.layout.annotators_in_rows = True
            return
        candidates = [header for header in self.free if any(columns[header].values)]
        if fitting := [header for header in candidates if self._holds_labels(header)]:
            candidates = fitting
        elif keys:
            # What describes the item is the same in all its rows; what was coded is not.
            items = group(*(columns[key].codes for key in keys))[0]
            coded = [h for h in candidates if h in named or varies_within(items, columns[h]).any()]
            candidates = coded if coded and items.max() + 1 < len(items) else candidates
        candidates = [
            h for h in candidates if h in named or not self._is_free_text(h)
        ] or candidates
        valences = headers.matching("valence", candidates)
        if len(candidates) == 2 and len(valences) == 1 and set(named) - set(valences):
            candidates.remove(valences[0])
        if len(candidates) == 1:
            self.roles["label"] = candidates[0]
        elif candidates and all(map(self._is_yes_no, candidates)):
            self._read_as_label_columns([h for h in self.free if self._is_yes_no(h)])
        elif candidates:
            raise self._ask(
                f"could have its labels in {listing(candidates)}: choose one with --label, or "
                "several 0/1 columns with --label-columns",
                candidates,
            )

    def _find_labels_without_rater(self, named: list[str]) -> None:
        if self.names.codebook is None:
            self._find_labels_without_codebook(named)
            return
        fitting = [header for header in self.free if self._holds_labels(header)]
        if len(fitting) > 1 and not set(fitting) & set(named):
            self._read_as_wide(fitting)
        elif len(fitting) > 1:
            raise self._ask(f"has labels in {listing(fitting)}: give --label or --wide", fitting)
        elif fitting and (fitting[0] in named or self.need == "labels"):
            self.roles["label"] = fitting[0]
        elif fitting:
            self._notice(f'"{fitting[0]}" is kept as metadata; to load it as gold, give --label.')
        elif named:
            self._notice(
                f"Kept as metadata, since it makes no label of this codebook: {listing(named)}."
            )

    def _find_labels_without_codebook(self, named: list[str]) -> None:
        free = [header for header in self.free if any(self.table.columns[header].values)]
        if self.need == "answers":
            alike = self._alike(free)
            is_binary = all(map(self._is_yes_no, alike))
            rest = [
                header
                for header in free[1:]
                if header not in alike and not self._is_free_text(header)
            ]
            if len(alike) < 2 or rest or (is_binary and len(alike) > _MOST_BINARY_CODERS):
                raise self._ask(
                    f"does not say whose answers it holds: "
                    f"among {listing(list(self.table.columns))}"
                    ", name the annotator's column with --annotator, or one column per annotator "
                    "with --wide",
                    [],
                    "annotator",
                )
            self._read_as_wide(alike)
            return
        named = [h for h in named if h not in headers.matching("valence", named)] or named
        if len(named) > 1:
            raise self._ask(
                f"could have its labels in {listing(named)}: choose with --label", named
            )
        if named:
            self.roles["label"] = named[0]
        elif self.need == "labels" and len(flags := list(filter(self._is_yes_no, free))) > 1:
            self._read_as_label_columns(flags)

    def _find_valence(self) -> None:
        codebook = self.names.codebook
        if "label" not in self.roles or self.layout.wide or (codebook and not codebook.has_valence):
            return
        for header in headers.matching("valence", self.free):
            values = self.table.columns[header].filled
            is_valence = all(simple(value)[:3] in ("pos", "neu", "neg") for value in values)
            label = self.roles["label"]
            if codebook is None:
                is_valence &= simple(label) == "category" or simple(header) == "valence"
            if values and (is_valence or (codebook and simple(header) == "valence")):
                self.roles.setdefault("valence", header)

    def _read_as_wide(self, chosen: list[str]) -> None:
        self.layout.wide = {header: header for header in chosen}
        self._notice(
            f"{listing(chosen)} are read as one column per annotator; --wide changes that."
        )

    def _read_as_label_columns(self, chosen: list[str]) -> None:
        self.layout.label_columns = {header: header for header in chosen}
        self._notice(
            f"{listing(chosen)} are read as the labels of one answer; --label picks out one."
        )

    def _holds_labels(self, header: str) -> bool:
        """Most cells are labels or categories. The rest are then mistakes, and will be named."""
        codebook, column = self.names.codebook, self.table.columns[header]
        if codebook is None or len(column.values) > 20_000:
            return False
        sample = [cell for cell in column.cells(slice(2000)) if self._is_coded(cell)]
        sample = sample or list(filter(self._is_coded, column.values))
        fits = {
            cell: self.names.is_answer(cell) or self.names.knows(f"{cell} - Neutral")
            for cell in set(sample)
        }
        return sum(map(fits.__getitem__, sample)) * 2 > len(sample)

    def _is_coded(self, cell: str) -> bool:
        return (
            bool(cell) and cell not in self.options.missing and cell.casefold() not in NOT_AVAILABLE
        )

    def _alike(self, candidates: list[str]) -> list[str]:
        """The columns that draw on the same values as another, as annotators' columns do."""
        values = {
            header: {
                plain_number(v).casefold()
                for v in self.table.columns[header].values
                if self._is_coded(v)
            }
            for header in candidates[: _MOST_BINARY_CODERS * 100]
            if not self._is_row_name(header)
        }
        return [
            header
            for header, own in values.items()
            if any(
                len(own & other) * 3 >= len(own | other)
                for h, other in values.items()
                if h != header
            )
        ]

    def _is_row_name(self, header: str) -> bool:
        column = self.table.columns[header]
        is_first = header == next(iter(self.table.columns))
        is_count = column.values == [str(n + 1) for n in range(len(column.values))]
        return (
            is_first
            and len(column.values) == len(column)
            and (is_count or simple(header) == "column 1")
        )

    def _is_free_text(self, header: str) -> bool:
        """Notes, times and durations: most cells differ, which labels do not."""
        column = self.table.columns[header]
        if simple(header) in (
            "note",
            "notes",
            "comment",
            "comments",
            "timestamp",
            "time",
            "seconds",
        ):
            return True
        return len(column.values) > max(30, len(column) // 2)

    def _is_yes_no(self, header: str) -> bool:
        column = self.table.columns[header]
        return any(column.values) and is_yes_no(column, self.options.missing)

    def _notice(self, text: str) -> None:
        self.table.notices.append(text)

    def _ask(self, question: str, choices: list[str], option: str = "label") -> InputError:
        return ChoiceError(f"{self.table.name} {question}.", field=option, choices=choices)
