"""A .qdpx, opened: its texts with their metadata, and their codings with our offsets."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from annotation.codebook.passage_values import MAX_PASSAGE_NOTE
from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.files.source import Source
from annotation.formats.headers import listing
from annotation.formats.options import ReadOptions
from annotation.formats.passages.offsets import has_words
from annotation.formats.refi.codebook_writer import label_guid
from annotation.formats.refi.codes import CodeNames, LabelTree, walk_codes
from annotation.formats.refi.contents import Coding, TextSource, read_contents
from annotation.formats.refi.names import DistinctNames
from annotation.formats.refi.offsets import Counting, PlainText, Ruler, check_counting
from annotation.formats.refi.own_record import GOLD_GUID, GOLD_NAME, ItemRecord, read_record
from annotation.formats.refi.package import INTERNAL, Package
from annotation.words import counted

# In characters. A source is one item, and may be a year of posts.

# What a variable's value takes in memory, apart from its text.
_BYTES_PER_VALUE = 50


@dataclass(slots=True)
class Text:
    """A source as an item. The `comment` of a coding is the whole of its passage's note."""

    key: str
    text: str
    metadata: dict[str, str]
    codings: list[Coding]
    record: ItemRecord = field(default_factory=ItemRecord)


class ProjectFile:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.name, self.options = source.name, options
        self.package = Package(source)
        self.contents = contents = read_contents(self.package)
        self.own = read_record(self.package, contents)
        self._notices: dict[str, None] = {}
        self._memos: dict[str, str] = {}
        self.applied = {one.code for source in contents.sources for one in source.codings}
        for _, code in walk_codes(contents.codes):
            code.is_codable |= code.guid in self.applied
            code.description = self._with_memos(code.description, code.notes)
        self.tree = LabelTree(contents.codes)

    @cached_property
    def code_names(self) -> dict[str, CodeNames]:
        """By GUID."""
        questions = self.own.codebook.questions if self.own else ()
        return self.tree.names | {
            label_guid(question, label.name): CodeNames((label.name,), question.name)
            for question in questions
            for label in question.labels
        }

    @cached_property
    def user_names(self) -> dict[str, str]:
        """The name of everyone who coded or read a text, by GUID. Gold has the name ""."""
        active = {one.user: None for text in self.texts for one in text.codings}
        active |= {one["user"]: None for text in self.texts for one in text.record.get("forms", ())}
        limits.check_limit(self.name, len(active), limits.MAX_ANNOTATORS, "annotators")
        users, distinct, names = self.contents.users, DistinctNames(limits.MAX_NAME), {}
        for guid in (guid for guid in users | active if guid in active):
            name = users.get(guid) or (guid and f"user {guid[:8]}") or self.options.annotator_name
            if not name:
                self.tell('Codings that name no user are read as those of "unknown".')
            if guid == GOLD_GUID or (name == GOLD_NAME and not self.own):
                names[guid] = ""
            else:
                names[guid] = name if self.own and name else distinct.take(name or "unknown")
        if distinct.repeated:
            self.tell(f"Users who share a name stay apart: {listing(distinct.repeated)}.")
        return names

    @cached_property
    def texts(self) -> list[Text]:
        found = list(self._plain_texts())
        counting = self._counting([(plain, source.codings) for source, plain in found])
        keys = DistinctNames(limits.MAX_ID)
        texts = [self._text(source, plain, counting, keys) for source, plain in found]
        if keys.repeated:
            self.tell(f"Texts that share a name are numbered: {listing(keys.repeated, 5)}.")
        return texts

    @property
    def notices(self) -> list[str]:
        """What was read in a way of its own, or skipped. Ask once all else has been read."""
        unread = len(self.contents.notes.keys() - self._memos.keys())
        counts = {**self.contents.skipped, ("memo", "attached to no code, text or passage"): unread}
        skipped = [f"{counted(n, noun)} {more}".strip() for (noun, more), n in counts.items() if n]
        notices = [*self._notices, *[f"Skipped: {'; '.join(skipped)}."] * bool(skipped)]
        return [f"{self.name}: {notice}" for notice in notices]

    def tell(self, notice: str) -> None:
        self._notices[notice] = None

    def _plain_texts(self) -> Iterator[tuple[TextSource, PlainText]]:
        lacking: dict[str, list[TextSource]] = {}
        # ATLAS.ti lists a transcript as a text too.
        coded = {source.path for source in self.contents.sources if source.codings}
        seen = set[tuple[str, str]]()
        for source in self.contents.sources:
            place = source.path, source.name
            if source.path and not source.codings and (place in seen or source.path in coded):
                continue
            seen.add(place)
            written = self._written(source)
            if written and not written.isspace():
                yield source, PlainText.of(written)
                continue
            is_outside = source.path and not source.path.lower().startswith(INTERNAL)
            why = "outside the file, which is never read" if is_outside else "missing from the file"
            lacking.setdefault(why if written is None else "empty", []).append(source)
        for why, sources in lacking.items():
            codings = counted(sum(len(source.codings) for source in sources), "coding")
            self.tell(
                f"Skipped {counted(len(sources), 'text')} with {codings} as {why}: "
                f"{listing([source.name for source in sources], 5)}."
            )

    def _written(self, source: TextSource) -> str | None:
        """Return a source's plain text as the file has it, or None if it is not there."""
        what, text = f'{self.name}: the text "{source.name[:80]}"', source.content
        if entry := self.package.find(source.path):
            limits.check_limit(what, entry.file_size // 4, limits.MAX_MARKED_TEXT, "characters")
            encoding = self.options.encoding or "utf-8"
            try:
                text = self.package.read(entry).decode(encoding)
            except LookupError:
                raise InputError(f'"{encoding}" is not an encoding.', field="encoding") from None
            except UnicodeError:
                raise InputError(f"{what} is not {encoding} text: give --encoding.") from None
        elif source.path and not text:
            return None
        if text is None:
            return None
        limits.check_limit(what, len(text), limits.MAX_MARKED_TEXT, "characters")
        if "\0" in text:
            raise InputError(f"{what} holds a NUL character: remove it, or give --encoding.")
        # No program counts a byte order mark.
        return text.removeprefix("\ufeff")

    def _counting(self, texts: list[tuple[PlainText, list[Coding]]]) -> Counting:
        if self.own:
            return Counting(utf16=bool(self.own.heading.get("utf16")), short_breaks=True)
        chosen = self.options.offsets
        expected = Counting.named(chosen) if chosen else Counting.of_program(self.contents.origin)
        counting, checked, fitting = check_counting(texts, expected, is_fixed=bool(chosen))
        if checked:
            why = "" if counting == expected else ", which fits better than its program's way"
            doubt = " If passages look shifted, give --offsets." * (2 * fitting < checked)
            self.tell(
                f"Offsets are read as {counting.in_words()}{why}. Of "
                f"{counted(checked, 'selection')} checked, {fitting:,} match their name or lie on "
                f"whole words.{doubt}"
            )
        return counting

    def _text(
        self, source: TextSource, plain: PlainText, counting: Counting, keys: DistinctNames
    ) -> Text:
        record = self.own.items.get(source.guid, {}) if self.own else {}
        original = PlainText.for_export(record.get("text", ""))
        is_restored = original.text == plain.text
        ruler, restorer = Ruler(plain, counting), Ruler(original, Counting())
        codings = []
        for coding in source.codings:
            if coding.code not in self.code_names:
                self.contents.skip("coding", "with a code that the file does not define")
            elif not coding.span:
                codings.append(coding)
            elif span := self._inside(plain.text, *ruler.to_plain(*coding.span)):
                span = restorer.from_plain(*span) if is_restored else span
                codings.append(Coding(coding.user, coding.code, span, comment=self._note(coding)))
        source.codings = []
        key = record.get("item") or keys.take(source.name.strip() or source.guid or "text")
        metadata = record.get("metadata", {}) if record else self._metadata(source)
        return Text(key, record["text"] if is_restored else plain.text, metadata, codings, record)

    def _inside(self, text: str, start: int, end: int) -> tuple[int, int] | None:
        # Programs that end a text with a paragraph mark let a selection take that in.
        end -= end == len(text) + 1
        if not 0 <= start <= end <= len(text):
            self.contents.skip("coding", "outside the text")
        elif not has_words(text, start, end):
            self.contents.skip("coding", "of nothing but spaces")
        else:
            return start, end
        return None

    def _note(self, coding: Coding) -> str:
        note = coding.comment
        if coding.notes:
            note = self._with_memos(note, coding.notes, MAX_PASSAGE_NOTE + 1)
        if len(note) > MAX_PASSAGE_NOTE:
            self.tell(f"Notes on passages are cut at {MAX_PASSAGE_NOTE:,} characters.")
        return note[:MAX_PASSAGE_NOTE]

    def _with_memos(
        self, comment: str, guids: tuple[str, ...], most: int = limits.MAX_CELL + 1
    ) -> str:
        """Return a comment and its memos, of each of which `most` characters are enough."""
        guids = tuple(guid for guid in dict.fromkeys(guids) if guid in self.contents.notes)
        for guid in set(guids) - self._memos.keys():
            memo = self.contents.notes[guid]
            text = PlainText.of(self._written(memo) or memo.description).text
            self._memos[guid] = text.strip()
        whole = "\n\n".join(filter(None, [comment, *(self._memos[guid][:most] for guid in guids)]))
        self.package.count_unpacked(len(whole) - len(comment))
        if len(whole) > limits.MAX_CELL:
            self.tell(f"Memos are cut at {limits.MAX_CELL:,} characters.")
        return whole[: limits.MAX_CELL]

    def _metadata(self, source: TextSource) -> dict[str, str]:
        """Return its variables, those of its cases, and the names of its cases and sets."""
        contents = self.contents
        cases = contents.cases.get(source.guid, [])
        found: dict[str, list[str]] = {}
        for case in cases:
            self.package.count_unpacked(
                sum(len(v) + _BYTES_PER_VALUE for v in case.values.values())
            )
        for values in (source.values, *(case.values for case in cases)):
            for guid, value in values.items():
                found.setdefault(contents.variables.get(guid, "").strip() or guid, []).append(value)
        for name, cells in {
            "case": [case.name for case in cases],
            "sets": contents.sets.get(source.guid, []),
            "description": [self._with_memos(source.description, source.notes)],
        }.items():
            found.setdefault(name, []).extend(filter(None, cells))
        return {name: "; ".join(dict.fromkeys(cells)) for name, cells in found.items() if cells}
