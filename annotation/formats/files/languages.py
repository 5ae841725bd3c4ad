"""Which language's abbreviations and ordinals to keep in mind when splitting sentences."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable

from annotation.errors import InputError

# Those that a menu offers. The library knows more, and any code may be given.
LANGUAGES = {
    **{"ar": "Arabic", "bg": "Bulgarian", "ca": "Catalan", "zh": "Chinese", "da": "Danish"},
    **{"nl": "Dutch", "en": "English", "fi": "Finnish", "fr": "French", "de": "German"},
    **{"el": "Greek", "hi": "Hindi", "it": "Italian", "ja": "Japanese", "pl": "Polish"},
    **{"pt": "Portuguese", "ru": "Russian", "sk": "Slovak", "es": "Spanish"},
}
# Frequent words that are not frequent in the other languages here.
_TELLING_WORDS = {
    "en": "the and of to is that with for it are this",
    "de": "der und das ist nicht mit im ein eine für auf wird von sich",
    "nl": "het een van niet zijn voor ook wordt dat naar",
    "fr": "les et est une dans pour pas qui sur au avec",
    "es": "el los las y pero muy está fue hay sus",
    "it": "che di della gli per non sono è nel anche",
    "pt": "não uma os em são com ao também foi pelo",
    "pl": "się nie jest że oraz przez tym dla czy w",
    "ru": "и в не на что это как по для был",
}
_SAMPLED_PARAGRAPHS = 50


def language_of(given: str, paragraphs: Iterable[str]) -> str:
    """The code that was given, or else the language of the commonest words, or else English."""
    if given:
        if not (code := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)?", given.lower())):
            raise InputError("--language takes a code such as de or pt.", field="language")
        return code[1]
    sample = " ".join(text[:1_000] for text in itertools.islice(paragraphs, _SAMPLED_PARAGRAPHS))
    counts = Counter(re.findall(r"\w+", sample.lower()))
    found = {code: sum(counts[w] for w in words.split()) for code, words in _TELLING_WORDS.items()}
    best = max(found, key=found.__getitem__)
    return best if found[best] >= max(3, 2 * found["en"]) else "en"
