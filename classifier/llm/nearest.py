"""Finding the gold examples whose words are most like an item's."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from annotation.codebook import fold

# Scripts without spaces count by the character.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")


class WordIndex:
    """Ranks a few hundred texts by the rare words that they share with another.

    It is not scikit-learn's, since web processes build prompts too, to estimate their tokens.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        words = [_words(text) for text in texts]
        holders = Counter(word for own in words for word in own)
        weight = {word: math.log(1 + len(texts) / count) ** 2 for word, count in holders.items()}
        self._count = len(texts)
        self._places: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for place, own in enumerate(words):
            length = math.sqrt(sum(weight[word] for word in own))
            for word in own:
                self._places[word].append((place, weight[word] / length))

    def rank(self, text: str) -> list[int]:
        """Return the places of all the texts, nearest first."""
        scores = [0.0] * self._count
        for word in _words(text):
            for place, weight in self._places.get(word, ()):
                scores[place] += weight
        return sorted(range(self._count), key=scores.__getitem__, reverse=True)


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(fold(text))))
