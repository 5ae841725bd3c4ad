"""How long work says how far it is: to a job's row, to a terminal, or to nobody."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with the step, and the share of the whole that is done, from 0 to 1.
Progress = Callable[[str, float], None]


def no_progress(step: str, share: float) -> None:
    pass


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from tqdm import tqdm

    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", disable=None, leave=False) as bar:

        def show(step: str, share: float) -> None:
            bar.n = share
            bar.set_description(step)

        yield show
