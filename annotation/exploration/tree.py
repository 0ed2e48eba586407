"""A cross-validated decision tree."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from annotation.instances import as_numbers
from annotation.labels import Codes
from annotation.reading.coding import WORDS, categorised
from ja_solver.errors import import_extra
from ja_solver.formats.tables import Sheet
from ja_solver.solve import checkpoint, progress

# A column of text becomes a yes/no column for each of its commonest values.
_VALUES_OF_TEXT = 30


class Tree(NamedTuple):
    """The share of rows that trees fitted to the other folds got right, and the same for the most frequent class."""

    accuracy: float
    baseline: float
    # The standard deviation of the folds' accuracies.
    spread: float
    folds: int
    # The features that the trees split on, with their mean share of the information gained, highest first.
    importance: dict[str, float]


def cross_validate(sheet: Sheet, columns: Sequence[int], target: Codes, folds: int, seed: int) -> Tree:
    """Stratified folds, in which classes too rare for every fold are spread as far as they go."""
    trees = import_extra("sklearn.tree", "learn")
    blocks = [_encoded(sheet, column) for column in columns]
    matrix, source = np.hstack(blocks), np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    del blocks
    folds, fold = min(folds, len(target)), np.empty(len(target), int)
    fold[np.lexsort((np.random.default_rng(seed).random(len(target)), target))] = np.arange(len(target)) % folds
    right, guessed, gains = np.zeros(len(target), bool), np.zeros(len(target), bool), np.zeros(len(columns))
    leaf = min(1 + len(target) // 100, 5) + len(target) // 2_000
    for number in range(folds):
        checkpoint()
        progress(f"Decision tree: fold {number + 1} of {folds}")
        held = fold == number
        tree = trees.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=leaf, random_state=seed)
        right[held] = tree.fit(matrix[~held], target[~held]).predict(matrix[held]) == target[held]
        guessed[held] = target[held] == np.bincount(target[~held]).argmax()
        gains += np.bincount(source, tree.feature_importances_, len(columns)) / folds
    ranked = [at for at in np.argsort(-gains, kind="stable") if gains[at] > 0]
    spread = float((np.bincount(fold, right) / np.bincount(fold)).std())
    importance = {sheet.header[columns[at]]: float(gains[at]) for at in ranked}
    return Tree(float(right.mean()), float(guessed.mean()), spread, folds, importance)


def _encoded(sheet: Sheet, column: int) -> Any:
    if (numbers := as_numbers(sheet, column)) is not None:
        # Ranks split as the numbers do, and fit the 32-bit floats of scikit-learn's trees whatever their size.
        return numbers.rank("dense").to_numpy().astype(np.float32)[:, None]
    codes = categorised(sheet.cells(column), WORDS)[0] + 1
    return (codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:_VALUES_OF_TEXT]).astype(np.float32)
