"""Numbers that are far from the rest, alone or in combination."""

import math
from typing import NamedTuple

import numpy as np

from .._graph.attributes.amounts import Amount
from ._odds import NEVER, by_side, first_largest, log_mean, quantile, snap, tail_evidence
from ._plain import AttributedGraph


class Extreme(NamedTuple):
    evidence: float
    amounts: list[int]


def centred(g: AttributedGraph, amount: Amount, sides: list[bool]) -> dict[int, float]:
    values = {v: x for v, x in enumerate(amount.values[g.order].tolist()) if math.isfinite(x)}
    for part in by_side(values, sides) if amount.role != "size" else []:
        median = quantile(list(part.values()), 1, 2)
        values |= {v: x - median for v, x in part.items()}
    return values


def single_values(g: AttributedGraph, amounts: list[Amount], sides: list[bool]) -> list[Extreme]:
    terms: list[dict[int, float]] = [{} for _ in sides]
    for column, amount in enumerate(amounts):
        values = centred(g, amount, sides)
        logs = {v: math.log(abs(x)) for v, x in values.items() if x != 0}
        evidence = tail_evidence(logs, sides, 0.25, 2.5)
        for v in values:
            terms[v][column] = evidence.get(v, NEVER)
    return [
        Extreme(
            log_mean(list(own.values())),
            [list(own)[first_largest(list(own.values()))]] if own else [],
        )
        for own in terms
    ]


def standardised(g: AttributedGraph, amount: Amount, sides: list[bool]) -> dict[int, float] | None:
    values = centred(g, amount, sides)
    if amount.role != "measurement" or len(values) * 10 < len(sides) * 9:
        return None
    for part in by_side(values, sides):
        scale = quantile([abs(x) for x in part.values()], 9, 10) / 1.6449
        if scale == 0:
            return None
        values |= {v: min(max(x / scale, -6), 6) for v, x in part.items()}
    return values


def combinations(
    g: AttributedGraph, amounts: list[Amount], sides: list[bool]
) -> dict[int, Extreme]:
    columns = {i: z for i, a in enumerate(amounts) if (z := standardised(g, a, sides)) is not None}
    rows = {
        v: [z[v] - sum(z.get(u, 0) for u in near) / (len(near) + 1) for z in columns.values()]
        for v, near in enumerate(g.neighbours)
        if all(v in z for z in columns.values())
    }
    if len(columns) < 2 or not rows:
        return {}
    precision = np.eye(len(columns))
    if len(columns) <= 256:
        sample = np.array(list(rows.values())[:: math.ceil(len(rows) / 20_000)])
        precision = np.linalg.inv(sample.T @ sample / len(sample) + 0.01 * precision)

    parts = [
        {v: [x * x for x in row] for v, row in rows.items()},
        {v: (row * (precision @ row)).tolist() for v, row in rows.items()},
    ]
    plain, whitened = (
        tail_evidence({v: math.log(sum(own) + 1e-9) / 2 for v, own in part.items()}, sides, 0.05, 2)
        for part in parts
    )

    def extreme(v: int) -> Extreme:
        own = parts[first_largest([plain[v], whitened[v]])][v]
        ranked = sorted((-snap(part), column) for part, column in zip(own, columns, strict=True))
        return Extreme(log_mean([plain[v], whitened[v]]), [column for _, column in ranked[:2]])

    return {v: extreme(v) for v in rows}
