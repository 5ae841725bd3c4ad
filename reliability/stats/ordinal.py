"""Ordinal α. Its distances depend on the data, so each unit left out changes them as well."""

import numpy as np

from reliability.stats.arrays import Floats, slices, sums
from reliability.stats.tally import Tally


def ordinal_sums(tally: Tally) -> tuple[Floats, Floats]:
    """α's observed and expected sums for each sample, followed by those without each unit."""
    first, second = tally.cell_pairs()
    order = np.argsort(first, kind="stable")
    first, second = first[order], second[order]
    coincidences = (
        2 * tally.count[first] * tally.count[second] / (tally.size[tally.item[first]] - 1)
    )
    coincidences *= tally.weight[tally.item[first]]
    count = tally.count * tally.paired_weight[tally.item]
    cell_unit, pair_unit = tally.cell_unit, tally.cell_unit[first]
    margin_sample, _, margin = tally.margins
    samples, units = np.arange(tally.samples + 1), np.arange(tally.sample.size + 1)
    unit_start, margin_start = (
        np.searchsorted(of, samples) for of in (tally.sample, margin_sample)
    )
    cell_start, pair_start = (np.searchsorted(of, units) for of in (cell_unit, pair_unit))
    rank = margin - margin_start[tally.sample[cell_unit]]
    totals = sums(margin, count * tally.copies[cell_unit], margin_sample.size)
    low, high, weight = rank[first], rank[second], coincidences * tally.copies[pair_unit]

    whole, without = np.zeros((2, tally.samples)), np.zeros((2, tally.sample.size))
    for sample in range(tally.samples):
        start, stop = unit_start[sample : sample + 2]
        counts = totals[margin_start[sample] : margin_start[sample + 1]]
        width, pairs = counts.size, slice(pair_start[start], pair_start[stop])
        table = sums(low[pairs] * width + high[pairs], weight[pairs], width**2)
        table = table.reshape(width, width)
        laplacian = np.diag(table.sum(0) + table.sum(1)) - table - table.T
        whole[:, sample] = _sums(counts, laplacian)[1:]
        for rows in slices(stop - start, width):
            begin, end = start + rows.start, start + rows.stop
            cells = slice(cell_start[begin], cell_start[end])
            own = sums(
                (cell_unit[cells] - begin) * width + rank[cells],
                count[cells],
                (end - begin) * width,
            )
            ranks, seen, chance = _sums(counts - own.reshape(-1, width), laplacian)
            pairs = slice(pair_start[begin], pair_start[end])
            row = pair_unit[pairs] - begin
            apart = (ranks[row, low[pairs]] - ranks[row, high[pairs]]) ** 2
            without[:, begin:end] = (
                seen - sums(row, coincidences[pairs] * apart, end - begin),
                chance,
            )
    seen, chance = np.concatenate([whole, without], axis=1)
    return seen, chance


def _sums(counts: Floats, laplacian: Floats) -> tuple[Floats, Floats, Floats]:
    """Centred mid-ranks, and the squared differences of them: within items, and over all pairs."""
    answers = counts.sum(-1, keepdims=True)
    ranks = counts.cumsum(-1) - (counts + answers) / 2
    return ranks, (ranks @ laplacian * ranks).sum(-1), (2 * answers * counts * ranks**2).sum(-1)
