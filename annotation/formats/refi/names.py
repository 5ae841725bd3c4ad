"""Names that other programs let repeat, made distinct."""

from annotation.codebook import fold


class DistinctNames:
    """Hands out each name once, in any case. The second "Ana" is "Ana (2)"."""

    def __init__(self, longest: int) -> None:
        self.longest = longest
        self.repeated: list[str] = []
        # By each name that is taken, the last number that was tried after it.
        self._numbers: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        name = wanted = " ".join(wanted.split())[: self.longest].rstrip()
        while fold(name) in self._numbers:
            self._numbers[fold(wanted)] += 1
            ending = f" ({self._numbers[fold(wanted)]})"
            name = wanted[: self.longest - len(ending)].rstrip() + ending
        self._numbers[fold(name)] = 1
        self.repeated += [name] * (name != wanted)
        return name
