"""Changes to the edges of a simple graph that keep every degree.

Edge `i` has the two *stubs* `2i` and `2i + 1`, each of which holds a node. The one move exchanges
the nodes of two stubs. Where edges have a direction or two sides, both must be tails or both heads.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Codes

_TRIES = 20
# Fewer nodes than this have too little to trade among themselves.
_FEWEST_TRADERS = 10


class Rewiring:
    def __init__(self, tails: Codes, heads: Codes, *, is_one_way: bool) -> None:
        """The edges are as the core sorts them."""
        self.ends = np.column_stack([tails, heads]).ravel()
        self._is_one_way = is_one_way
        self._original = tails.astype(np.int64) << 32 | heads
        self._is_edge: dict[int, bool] = {}

    def _key(self, stub: int, node: int) -> int:
        """Names the edge that a stub would be part of if it held this node."""
        other: int = self.ends.item(stub ^ 1)
        is_head = stub & 1 if self._is_one_way else node > other
        return other << 32 | node if is_head else node << 32 | other

    def _has(self, key: int) -> bool:
        if key in self._is_edge:
            return self._is_edge[key]
        place = self._original.searchsorted(key)
        return bool(place < len(self._original) and self._original[place] == key)

    def _swap(self, stub: int, other: int) -> bool:
        """Refuses to make a loop or a repeat."""
        a, b = self.ends.item(stub), self.ends.item(other)
        made = self._key(stub, b), self._key(other, a)
        makes_loop = b == self.ends.item(stub ^ 1) or a == self.ends.item(other ^ 1)
        if makes_loop or stub ^ other == 1 or any(map(self._has, made)):
            return False
        self._is_edge |= dict.fromkeys((self._key(stub, a), self._key(other, b)), False)
        self._is_edge |= dict.fromkeys(made, True)
        self.ends[stub], self.ends[other] = b, a
        return True

    def scatter(self, is_chosen: NDArray[np.bool_], share: float, rng: np.random.Generator) -> None:
        """The chosen nodes trade a share of their neighbours, so no other edge changes."""
        far = np.flatnonzero(is_chosen[self.ends]) ^ 1
        far = rng.permutation(far[rng.random(len(far)) < share])
        pool = far if is_chosen.sum() >= _FEWEST_TRADERS else np.arange(len(self.ends))
        pools = [pool[pool % 2 == side] if self._is_one_way else pool for side in (0, 1)]
        for stub in far.tolist():
            partners = pools[stub & 1]
            for _ in range(_TRIES):
                if self._swap(stub, partners.item(int(rng.random() * len(partners)))):
                    break

    def link(
        self, pairs: Iterable[tuple[int, int]], ring_of: NDArray[np.int64], rng: np.random.Generator
    ) -> None:
        """Join each pair within a ring. Each gives up an outside neighbour, and those two join."""
        stubs_of = defaultdict(list)
        for stub in rng.permutation(np.flatnonzero(ring_of[self.ends] >= 0)).tolist():
            stubs_of[self.ends.item(stub)].append(stub)

        def spare(node: int, side: int) -> list[int]:
            found = (
                stub
                for stub in stubs_of[node]
                if self.ends[stub] == node
                and ring_of[self.ends[stub ^ 1]] != ring_of[node]
                and (stub & 1 == side or not self._is_one_way)
            )
            return list(islice(found, _TRIES))

        for tail, head in pairs:
            for own, other in product(spare(tail, 0), spare(head, 1)):
                if self._has(self._key(own ^ 1, head)):
                    break
                if self._swap(own ^ 1, other):
                    stubs_of[self.ends.item(other)].append(other)
                    break
