"""Made-up sentences for timing, with word frequencies that fall off as a language's do."""

import numpy as np

WORDS_PER_SENTENCE, VOCABULARY = 25, 20_000


def sentences(count: int) -> list[str]:
    draw = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    words = ["".join(draw.choice(syllables, draw.integers(1, 5))) for _ in range(VOCABULARY)]
    weights = 1 / np.arange(1, VOCABULARY + 1)
    chosen = draw.choice(VOCABULARY, (count, WORDS_PER_SENTENCE), p=weights / weights.sum())
    return [" ".join(words[index] for index in row.tolist()).capitalize() + "." for row in chosen]
