"""A linear model for each label, by ridge regression. All labels are solved at once."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg

from classifier.learn import Flags, Floats
from classifier.learn.lexical import Matrix

STEPS = 16
CHUNK = 5_000
DENSE_CELLS = 30_000_000


def sparse_duals(vectors: Matrix, targets: Floats, penalty: float) -> Floats:
    """Each example's weight for each label, by conjugate gradients, for centred targets.

    The features' weights are `vectors.T @ duals`, and usually far more numbers.
    """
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


def _gram_product(vectors: Matrix) -> Callable[[Floats], Floats]:
    """Multiplies by `vectors @ vectors.T`, which is where training spends its time.

    Common columns are far quicker as a dense block, and those of one example add to the diagonal.
    """
    columns = vectors.tocsc()
    size, counts = columns.shape[0], np.diff(columns.indptr)
    common = counts > max(1, size / 25)
    common &= np.cumsum(common) * size <= DENSE_CELLS
    dense, rare = columns[:, common].toarray(), columns[:, ~common & (counts > 1)]
    diagonal = columns[:, counts == 1].power(2).sum(axis=1)[:, None]
    return lambda x: dense @ (dense.T @ x) + rare @ (rare.T @ x) + diagonal * x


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
    identity = np.eye(width)
    among = kernel(landmarks.astype(float), landmarks) + 1e-3 * identity
    # Nyström's method: after this, plain ridge regression acts as the kernel's.
    whitening = linalg.solve_triangular(linalg.cholesky(among), identity).astype(np.float32)

    def moments(chosen: Flags) -> np.ndarray:
        total = np.zeros((width + 1, width + 1 + gold.shape[1]))
        rows = np.flatnonzero(chosen)
        for start in range(0, len(rows), CHUNK):
            some = rows[start : start + CHUNK]
            whitened = kernel(vectors[some], landmarks) @ whitening
            block = np.c_[whitened, np.ones(len(some), np.float32)]
            total += np.c_[block.T @ block, block.T @ gold[some].astype(np.float32)]
        return total

    parts = [moments(chosen) for chosen in held_out]
    everything = sum(parts, moments(~np.any(held_out, axis=0)))
    penalties = np.diag([*[penalty] * width, 1e-3])
    solved = []
    for part in parts:
        gram, products = np.hsplit(everything - part, [width + 1])
        weights = linalg.cho_solve(linalg.cho_factor(gram + penalties), products).astype("f4")
        solved.append(np.r_[whitening @ weights[:-1], weights[-1:]])
    return solved
