"""A linear model for each label, by ridge regression. All labels are solved at once."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import linalg

from classifier.learn import Flags, Floats
from classifier.learn.lexical import Matrix

STEPS = 16
CHUNK = 5_000
DENSE_CELLS = 30_000_000
# One exact solution is quicker than the steps up to the first number of examples or, with many
# labels, up to the second.
VERY_FEW_EXAMPLES, FEW_EXAMPLES, MANY_LABELS = 400, 8_000, 250


def sparse_duals(
    vectors: Matrix, gold: Flags, held_out: Sequence[Flags], penalty: float
) -> Iterator[np.ndarray]:
    """For each held-out part, yield the weight for each label of each example outside it.

    The features' weights are `vectors.T @ duals`, and usually far more numbers.
    """
    most = FEW_EXAMPLES if gold.any(axis=0).sum() >= MANY_LABELS else VERY_FEW_EXAMPLES
    gram = _gram(vectors) if vectors.nnz and len(gold) <= most else None
    for held in held_out:
        # Half precision is ample, and halves a stored model.
        duals, seen = np.zeros(gold.shape if vectors.nnz else 0, np.float16), np.flatnonzero(~held)
        if vectors.nnz and len(seen):
            targets = gold[seen] - (gold[seen].sum(axis=0) / len(seen)).astype(np.float32)
            duals[seen] = (
                _by_steps(vectors[seen], targets, penalty)
                if gram is None
                else _exactly(gram[np.ix_(seen, seen)], targets, penalty)
            )
        yield duals


def _by_steps(vectors: Matrix, targets: Floats, penalty: float) -> Floats:
    """Solve by conjugate gradients, for centred targets."""
    duals = np.zeros_like(targets)
    used = np.flatnonzero(targets.any(axis=0))
    if not vectors.nnz or not len(used):
        return duals
    residual = np.ascontiguousarray(targets[:, used])
    direction, solution = residual.copy(), np.zeros_like(residual)
    size, gram_times = _dot(residual, residual), _gram_product(vectors)
    for _ in range(STEPS):
        image = gram_times(direction)
        image += penalty * direction - image.mean(axis=0)
        step = size / _dot(direction, image)
        solution += step * direction
        residual -= step * image
        size, previous = _dot(residual, residual), size
        direction = residual + size / previous * direction
    duals[:, used] = solution
    return duals


def _exactly(gram: Floats, targets: Floats, penalty: float) -> Floats:
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    gram[np.diag_indices_from(gram)] += penalty
    return linalg.cho_solve(linalg.cho_factor(gram.T, overwrite_a=True), targets)


def _gram(vectors: Matrix) -> Floats:
    """Return `vectors @ vectors.T`."""
    dense, rare, diagonal = _by_frequency(vectors)
    gram, others = dense @ dense.T, rare.T
    for start in range(0, len(gram), 500):
        gram[start : start + 500] += (rare[start : start + 500] @ others).toarray()
    gram[np.diag_indices_from(gram)] += diagonal[:, 0]
    return gram


def _gram_product(vectors: Matrix) -> Callable[[Floats], Floats]:
    """Multiplies by `vectors @ vectors.T`, which is where training spends its time."""
    dense, rare, diagonal = _by_frequency(vectors)
    return lambda x: dense @ (dense.T @ x) + rare @ (rare.T @ x) + diagonal * x


def _by_frequency(vectors: Matrix) -> tuple[Floats, Matrix, Floats]:
    """Part the columns for quick products: a dense block of common ones, and the rare ones.

    Those of one example only add to the diagonal, which comes last.
    """
    columns = vectors.tocsc()
    size, counts = columns.shape[0], np.diff(columns.indptr)
    common = counts > max(1, size / 25)
    common &= np.cumsum(common) * size <= DENSE_CELLS
    dense, rare = columns[:, common].toarray(), columns[:, ~common & (counts > 1)]
    diagonal = columns[:, counts == 1].power(2).sum(axis=1)[:, None]
    return dense, rare, diagonal


def _dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("nl,nl->l", a, b) + np.float32(1e-20)


def kernel(first: Floats, second: Floats) -> Floats:
    """The Gaussian kernel of unit vectors in layers, for each of the first with each second."""
    _, layers, width = first.shape
    first, second = (side.reshape(len(side), layers * width) for side in (first, second))
    return np.exp(first @ second.T / layers - 1)


def kernel_weights(
    vectors: Floats, landmarks: Floats, gold: Flags, held_out: Sequence[Flags], *, penalty: float
) -> list[Floats]:
    """For each held-out part, the weights of `kernel(vectors, landmarks)` for the rest, and a bias.

    The parts must not overlap. Each example is read once, however many parts there are.
    """
    width = len(landmarks)
    among = kernel(landmarks.astype(float), landmarks) + 1e-3 * np.eye(width)
    # Nyström's method: after this, plain ridge regression acts as the kernel's.
    whitening = linalg.solve_triangular(linalg.cholesky(among), np.eye(width)).astype("f4")
    del among

    def moments(chosen: Flags) -> tuple[np.ndarray, Floats]:
        gram = np.zeros((width + 1, width + 1))
        products = np.zeros((width + 1, gold.shape[1]), np.float32)
        rows = np.flatnonzero(chosen)
        for start in range(0, len(rows), CHUNK):
            some = rows[start : start + CHUNK]
            whitened = kernel(vectors[some], landmarks) @ whitening
            block = np.c_[whitened, np.ones(len(some), np.float32)]
            gram += block.T @ block
            products += block.T @ gold[some].astype(np.float32)
        return gram, products

    parts = [moments(chosen) for chosen in held_out]
    all_gram, all_products = moments(~np.any(held_out, axis=0))
    for gram, products in parts:
        all_gram += gram
        all_products += products
    all_gram += np.diag([*[penalty] * width, 1e-3])
    solved = []
    while parts:
        gram, products = parts.pop(0)
        factor = linalg.cho_factor(all_gram - gram)
        weights = linalg.cho_solve(factor, all_products - products).astype("f4")
        solved.append(np.r_[whitening @ weights[:-1], weights[-1:]])
    return solved
