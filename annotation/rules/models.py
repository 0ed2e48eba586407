"""Statistical models of annotators. Each starts from the votes' shares and draws nothing at random."""

import numpy as np

from annotation.labels import MAX_CELLS, Floats
from annotation.rules.crowd import Crowd, softmax
from ja_solver.errors import within_limit

_TINY = 1e-12
_FEW_ITEMS = 30


def dawid_skene(crowd: Crowd) -> Floats:
    """A confusion matrix for each annotator (Dawid and Skene, 1979), by expectation maximisation.

    Each row of a matrix starts with half a vote spread evenly and a quarter of a vote for the truth.
    """
    prior = 0.5 / crowd.categories + crowd.on_diagonal(0.25)

    def update(beliefs: Floats) -> Floats:
        counts = crowd.by_habit(beliefs)
        logs = crowd.by_item(np.log((counts + prior) / (crowd.of_annotator(counts) + 0.75)))
        logs += np.log(beliefs.mean(1, keepdims=True) + _TINY)
        return softmax(logs)

    return crowd.settle("Dawid-Skene", update, 5e-3)


def mace(crowd: Crowd) -> Floats:
    """Annotators either know the answer or guess by a habit of their own (Hovy et al., 2013), by variational Bayes.

    The categories are as frequent as their votes. Taking them as equally frequent fails where one is rare.
    """
    from scipy.special import digamma

    seen, prior = crowd.of_annotator(crowd.uses), np.log(crowd.shares().mean(1, keepdims=True) + _TINY)
    # For each habit, how much likelier its label is to come from knowing than from guessing.
    odds = np.full(len(seen), float(crowd.categories))

    def update(_: Floats) -> Floats:
        nonlocal odds
        beliefs = crowd.clamped(softmax(crowd.by_item(crowd.on_diagonal(np.log1p(odds))) + prior))
        knew = crowd.by_habit(beliefs)[crowd.diagonal] * odds / (1 + odds)
        known = crowd.of_annotator(knew)
        guessing = digamma(crowd.uses - knew + 10) - digamma(seen - known + 10 * crowd.categories)
        odds = np.exp(digamma(known + 0.5) - digamma(seen - known + 0.5) - guessing)
        return beliefs

    return crowd.settle("MACE", update, 1e-4)


def bwa(crowd: Crowd) -> Floats:
    """A weighted average of votes for each category (Li, Rubinstein and Cohn, WWW 2019)."""
    strength, shares, seen = 15, crowd.counts / crowd.counts.sum(0), crowd.of_annotator(crowd.uses)[:, None]
    error = (crowd.counts * (1 - shares)).sum(1) / crowd.uses.sum() * 4 * (1 - 1 / crowd.categories)
    chosen = crowd.on_diagonal(crowd.uses)

    def update(averages: Floats) -> Floats:
        squares = crowd.by_habit(averages**2) + chosen
        squares[crowd.diagonal] -= 2 * crowd.by_habit(averages)[crowd.diagonal]
        precision = (strength + seen) / (strength * error + crowd.of_annotator(squares) + 1e-9)
        votes = crowd.by_item(crowd.on_diagonal(precision[crowd.diagonal]))
        votes += averages.mean(1, keepdims=True)
        return votes / (1 + crowd.by_item(precision))

    # Averages of votes are far less sure than the labels are right. Their squares come closer, and rank alike.
    beliefs = crowd.settle("BWA", update, 1e-4) ** 2
    beliefs /= beliefs.sum(0)
    return beliefs


def ebcc(crowd: Crowd, subtypes: int = 10) -> Floats:
    """Dawid-Skene with subtypes of each category, which capture annotators who err together.

    Li, Rubinstein and Cohn (ICML 2019), by variational Bayes with their priors.
    """
    from scipy.special import digamma

    categories, shares = crowd.categories, crowd.shares()
    within_limit(len(crowd.label) * categories * subtypes, MAX_CELLS, "cells of EBCC's confusion matrices")
    blocks = _blocks(crowd, categories * subtypes)
    prior, frequency, signature = 1 + crowd.on_diagonal(3.0)[:, :, None], shares.sum(1), _signatures(crowd)
    counts, sizes = np.zeros((len(prior), categories, subtypes)), np.zeros((categories, subtypes))

    def count(block: slice, joint: Floats) -> None:
        counts[:] += (crowd.votes[block].T @ joint.reshape(categories * subtypes, -1).T).reshape(counts.shape)
        sizes[:] += joint.sum(2)

    for block in blocks:
        count(block, shares[:, None, block] * _scattered(signature[block], subtypes))

    def update(beliefs: Floats) -> Floats:
        table = digamma(counts + prior) - digamma(crowd.of_annotator(counts) + categories + 3)
        base = digamma(sizes + 0.1 / subtypes) - digamma(sizes.sum(1, keepdims=True) + 0.1)
        base += digamma(frequency + beliefs.sum(1) + _TINY)[:, None]
        counts[:], sizes[:], updated = 0, 0, np.empty_like(beliefs)
        for block in blocks:
            logs = np.add((crowd.votes[block] @ table.reshape(len(table), -1)).T, base.reshape(-1, 1), order="C")
            joint = logs.reshape(categories, subtypes, -1)
            inside = (crowd.known_items >= block.start) & (crowd.known_items < block.stop)
            ruled_out = crowd.known[inside] != np.arange(categories)[:, None, None]
            joint[:, :, crowd.known_items[inside] - block.start] += np.where(ruled_out, -np.inf, 0)
            softmax(logs)
            updated[:, block] = joint.sum(1)
            count(block, joint)
        return updated

    return crowd.settle("EBCC", update, 1e-3)


def _blocks(crowd: Crowd, width: int) -> list[slice]:
    """Runs of items whose beliefs about subtypes fit in a few megabytes, or take no more than a table does."""
    size = max(1_000_000 // width, len(crowd.label), 1)
    return [slice(start, start + size) for start in range(0, crowd.items, size)]


def _mixed(numbers: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        numbers = (numbers ^ (numbers >> np.uint64(shift))) * np.uint64(factor)
    numbers ^= numbers >> np.uint64(31)
    return numbers


def _signatures(crowd: Crowd) -> np.ndarray:
    """A hash of each item's votes that no renaming or reordering changes, so that ties stay ties."""
    support = crowd.by_habit(crowd.counts)[crowd.diagonal]
    traits = _mixed(_mixed((crowd.uses * 2520).round().astype(np.uint64)) + (support * 2520).round().astype(np.uint64))
    return np.add.reduceat(traits[crowd.votes.indices], crowd.votes.indptr[:-1])


def _scattered(signatures: np.ndarray, subtypes: int) -> Floats:
    """For each signature, shares of the subtypes that look like a draw from a flat Dirichlet distribution."""
    bits = _mixed(signatures + np.arange(1, subtypes + 1, dtype=np.uint64)[:, None] * np.uint64(0x9E3779B97F4A7C15))
    draws: Floats = -np.log(((bits >> np.uint64(12)) + 0.5) / 2**52)
    draws /= draws.sum(0)
    return draws


def ensemble(crowd: Crowd) -> Floats:
    """The median of Dawid-Skene, BWA and EBCC, mixed with the votes' shares at up to three parts to one.

    Each model goes astray on some crowds and is then very sure of itself, which a mean would follow.
    A handful of items says little of the annotators, so there the models do little more than break ties.
    """
    first, second = dawid_skene(crowd), bwa(crowd)
    median = np.clip(ebcc(crowd), np.minimum(first, second), np.maximum(first, second))
    beliefs: Floats = 3 / (1 + (_FEW_ITEMS / crowd.items) ** 2) * median + crowd.shares()
    beliefs /= beliefs.sum(0)
    return beliefs
