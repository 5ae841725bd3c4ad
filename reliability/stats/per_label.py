"""Each label as a yes or no question: its α, π, AC1 and raw agreement, and the macro average."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reliability.stats.arrays import Floats, Ints, distinct, slices, sums
from reliability.stats.intervals import NO_PAIRS, NO_VARIATION, Estimate, Figure, reasons
from reliability.stats.sets import Members
from reliability.stats.tally import Tally

COEFFICIENTS = ("alpha", "pi", "ac1", "percent")


@dataclass(frozen=True)
class LabelFigures:
    # By coefficient, one figure per label.
    figures: dict[str, list[Figure]]
    # The mean π of the labels that have one, and how many those are.
    macro_pi: Figure
    averaged: int


def per_label(tally: Tally, members: Members, labels: int) -> LabelFigures:
    """Measure each label as a yes or no question. An answer without the label is a no.

    Parameters
    ----------
    tally : Tally
        One sample, such as `Answers.tally`.
    members : Members
        The labels, numbered from 0, that each value holds.
    labels : int
        How many labels there are, used or not.

    Returns
    -------
    LabelFigures
        `figures` has each label's "alpha", "pi", "ac1" and "percent". `macro_pi` is the mean π of
        the `averaged` labels that have one.

    References
    ----------
    Ishita, Oard, Fleischmann, Cheng and Templeton (2010), Investigating Multi-Label
    Classification for Human Values.

    Examples
    --------
    >>> from reliability.stats import Answers
    >>> answers = Answers.from_matrix([[(0,), (0, 1), (), (1,)], [(0,), (1,), (), (1,)]])
    >>> found = per_label(answers.tally, Members(answers.values), 3)
    >>> [figure.value for figure in found.figures["percent"]], found.averaged
    ([0.75, 1.0, 1.0], 2)
    """
    found: dict[str, list[Figure]] = {name: [] for name in COEFFICIENTS}
    # The sum of the labels' π and their number: in the whole, then without each unit.
    macro = np.zeros((2, 1 + tally.sample.size))
    for block in _blocks(tally, members, labels):
        whole = (block.sums * block.copies).sum(-1, keepdims=True)
        results = _coefficients(np.concatenate([whole, whole - block.sums], axis=-1))
        _, items, _, answers, _, yes, _, mixed, none, every = whole[..., 0]
        varied = items - np.maximum(none * (2 * yes <= answers), every * (2 * yes >= answers))
        sample = np.repeat(np.arange(items.size), block.copies.shape[1])
        for name, result in results.items():
            reason = reasons(items, varied, mixed <= 0, (varied == 0) & (name != "percent"))
            copies = block.copies if name == "ac1" else block.copies * (block.sums[1] > 0)
            floor = 0 if name == "percent" else -1
            value, left_out = result[:, 0], result[:, 1:].ravel()
            found[name] += Estimate(
                value, reason, left_out, sample, copies.ravel(), floor
            ).figures()
        # A kind of unit that does not occur for a label has no meaningful value left out.
        pi = results["pi"]
        pi[:, 1:][block.copies == 0] = np.nan
        for row, term in zip(macro, (np.nan_to_num(pi), np.isfinite(pi) * 1.0), strict=True):
            row[0] += term[:, 0].sum()
            row[1:] += block.per_unit(term[:, 1:])
    return LabelFigures(found, _macro(tally, *macro), int(macro[1, 0]))


@dataclass(frozen=True)
class _Block:
    """The sums of some labels, indexed by sum, label and kind of unit."""

    sums: Floats
    copies: Floats
    # Where items are the units: each one's kind if it lacks a label, and the exceptions.
    lacking: Ints | None = None
    having: tuple[Ints, Ints, Ints] | None = None

    def per_unit(self, term: Floats) -> Floats:
        """A term for each label and kind of unit, summed over the labels for each unit."""
        if self.lacking is None or self.having is None:
            return term.sum(0)
        label, item, kind = self.having
        change = term[label, kind] - term[label, self.lacking[item]]
        return term.sum(0)[self.lacking] + sums(item, change, self.lacking.size)


def _blocks(tally: Tally, members: Members, labels: int) -> Iterator[_Block]:
    items, units = tally.size.size, tally.sample.size
    cell, label = members.expand(tally.value)
    keys, position = distinct(label * items + tally.item[cell])
    label, item = np.divmod(keys, max(items, 1))
    yes = sums(position, tally.count[cell], keys.size)
    # To one label, items differ only in their number of answers and of yeses: their kind.
    span = int(tally.size.max(initial=0)) + 1
    blank = tally.size.astype(np.intp) * span
    kinds, kind = distinct(np.concatenate([blank, blank[item] + yes.astype(np.intp)]))
    lacking, kind = kind[:items], kind[items:]
    terms = _terms(*np.divmod(kinds.astype(float), span))
    width = units if tally.grouped else kinds.size
    if tally.grouped:
        plain = np.array([tally.per_unit(term[lacking] * tally.weight) for term in terms])
    for rows in slices(labels, 8 * width):
        part = slice(*np.searchsorted(label, [rows.start, rows.stop]))
        row, own, shape = label[part] - rows.start, item[part], (rows.stop - rows.start, width)
        cells = shape[0] * width
        if tally.grouped:
            cell = row * width + tally.unit[own]
            changes = [
                sums(cell, (term[kind[part]] - term[lacking[own]]) * tally.weight[own], cells)
                for term in terms
            ]
            copies = np.tile(tally.copies, (shape[0], 1))
            yield _Block(np.reshape(changes, (-1, *shape)) + plain[:, None], copies)
        else:
            gained, lost = (
                sums(row * width + of, tally.copies[own], cells).reshape(shape)
                for of in (kind[part], lacking[own])
            )
            copies = sums(lacking, tally.copies, width) + gained - lost
            yield _Block(terms[:, None], copies, lacking, (row, own, kind[part]))


def _terms(size: Floats, yes: Floats) -> Floats:
    """What an item with so many answers and yeses adds to each sum of `_coefficients`."""
    pairable = size > 1
    mixed = 2 * yes * (size - yes) / np.maximum(size - 1, 1)
    share = yes / size
    paired = np.array([size, share, yes, mixed, mixed / size, yes == 0, yes == size]) * pairable
    return np.array([np.ones(size.size), pairable, share, *paired])


def _coefficients(totals: Floats) -> dict[str, Floats]:
    all_items, items, all_shares, answers, shares, yes, coincidences, mixed, _, _ = totals
    with np.errstate(all="ignore"):
        observed = np.where(items > 0, mixed / items, np.nan)
        varying = np.where((yes > 0) & (yes < answers), 1, np.nan)
        share, overall = shares / items, all_shares / all_items
        return {
            "alpha": 1 - varying * (answers - 1) * coincidences / (2 * yes * (answers - yes)),
            "pi": 1 - varying * observed / (2 * share * (1 - share)),
            "ac1": 1 - varying[:, :1] * observed / (1 - 2 * overall * (1 - overall)),
            "percent": 1 - observed,
        }


def _macro(tally: Tally, total: Floats, labels: Floats) -> Figure:
    if not labels[0]:
        return Figure(None, reason=NO_VARIATION if tally.items[0] else NO_PAIRS)
    mean = total / np.where(labels > 0.5, labels, np.nan)
    reason = reasons(tally.items, tally.varied, tally.agreed(), np.zeros(1, bool))
    return Estimate(mean[:1], reason, mean[1:], tally.sample, tally.pairable_units).figure()
