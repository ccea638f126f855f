"""LightGBM's trees as arrays, so that ranking need not import it.

Scoring follows QuickScorer (Lucchese et al., 2015): every test that a row fails rules out some of a tree's
leaves, and the row ends in the leftmost leaf that remains. One table row holds that for all trees at once.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from recommender.saving import Arrays
from recommender.visits import Floats, Numbers

MOST_LEAVES = 16  # one bit each
ALL_LEAVES = 2**MOST_LEAVES - 1


class Forest:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.first_leaves = np.arange(len(arrays["values"])) * MOST_LEAVES
        bits = np.arange(ALL_LEAVES + 1)
        self.lowest_bit = np.bitwise_count((bits & -bits) - 1)
        self.tests = [
            (feature, arrays["thresholds"][start : end - 1], arrays["masks"][start:end])
            for feature, (start, end) in enumerate(pairwise(arrays["starts"]))
            if end - start > 1
        ]

    def leaves(self, features: Floats) -> Numbers:
        """For finite `features` (features by rows), the leaf that each row reaches in each tree."""
        remaining = np.full((features.shape[1], len(self.first_leaves)), ALL_LEAVES, np.uint16)
        for feature, thresholds, masks in self.tests:
            remaining &= masks.take(thresholds.searchsorted(features[feature]), axis=0)
        return self.lowest_bit.take(remaining) + self.first_leaves

    def predict(self, leaves: Numbers) -> Floats:
        return self.arrays["values"].take(leaves).sum(axis=1)

    def credit(self, leaves: Numbers) -> Floats:
        """Rows by groups of features. A split's change in the expected score goes to its own group."""
        credit = self.arrays["credit"]
        return credit.reshape(-1, credit.shape[-1]).take(leaves, axis=0).sum(axis=1)


def forest_arrays(dump: dict[str, Any], groups: list[int]) -> Arrays:
    """From `Booster.dump_model()`. Each tree is centred, which shifts every score alike."""
    trees = [tree["tree_structure"] for tree in dump["tree_info"]]
    credit = np.zeros((len(trees), MOST_LEAVES, max(groups) + 1), np.float32)
    splits: list[list[tuple[float, int, int]]] = [[] for _ in groups]

    def walk(node: dict[str, Any], tree: int, first: int, earned: Floats) -> int:
        """Returns the number of the next free leaf."""
        if "split_feature" not in node:
            credit[tree, first] = earned
            return first + 1
        edges = [first]
        for child in node["left_child"], node["right_child"]:
            gain = np.eye(len(earned))[groups[node["split_feature"]]] * (_value(child) - _value(node))
            edges.append(walk(child, tree, edges[-1], earned + gain))
        splits[node["split_feature"]].append((node["threshold"], tree, 2 ** edges[1] - 2**first))
        return edges[2]

    for tree, root in enumerate(trees):
        walk(root, tree, 0, np.zeros(credit.shape[-1]))
    thresholds, masks = zip(*(_table(tests, len(trees)) for tests in splits), strict=True)
    return {
        "thresholds": np.concatenate(thresholds),
        "masks": np.concatenate(masks),
        "starts": np.cumsum([0, *map(len, masks)]),
        "values": credit.sum(axis=-1),
        "credit": credit,
    }


def _value(node: dict[str, Any]) -> float:
    return node.get("leaf_value", node.get("internal_value", 0.0))


def _table(tests: list[tuple[float, int, int]], tree_count: int) -> tuple[Floats, Numbers]:
    """One feature's thresholds, padded by one, and the leaves left after failing the first n of them."""
    thresholds = np.unique([threshold for threshold, _, _ in tests])
    masks = np.full((len(thresholds) + 1, tree_count), ALL_LEAVES, np.uint16)
    for threshold, tree, left_leaves in tests:
        masks[thresholds.searchsorted(threshold) + 1 :, tree] &= ALL_LEAVES ^ left_leaves
    # Features are float32, so each threshold is rounded down to one without changing any test.
    rounded = thresholds.astype(np.float32)
    rounded = np.where(rounded > thresholds, np.nextafter(rounded, np.float32("-inf")), rounded)
    return np.append(rounded, np.float32(0)), masks
