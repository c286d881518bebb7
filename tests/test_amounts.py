"""Amounts as accountants write them, and in several currencies."""

import io
import json

import openpyxl
import pytest

import oddgraph as og
from logs import command

RATES = {"USD": 1, "jpy": 0.01}
PAID = {"payer": ["a", "a"], "payee": ["b", "b"], "time": [1, 1], "amount": [5, 300]}
MIXED = PAID | {"Payment Currency": ["usd", "JPY"]}


def amounts_of(cells, **options):
    ends = {"source": range(len(cells)), "target": [-1] * len(cells)}
    return og.EventLog(ends | {"amount": cells}, **options).weights.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["1,200.50", "(30.00)"],
        ["1.200,50", "30,00-"],
        ["+ $1,200.50", "- $30.00"],
        ["$1200.5", "($30)"],
        ["1200.50 EUR", "-30 EUR"],
        ["CHF 1'200.50", "CHF -30"],
        ["R$ 1.200,50", "-R$ 30,00"],
        [1200.5, "-30,0"],
    ],
)
def test_spellings(cells):
    assert amounts_of(cells) == [1200.5, -30]


@pytest.mark.parametrize("cell", ["(5", "--5", "5 apples", "$5 EUR", "1-2", "n/a"])
def test_what_is_no_amount_is_refused(cell):
    with pytest.raises(og.InputError, match=r"row 1: .*skip_bad_rows"):
        amounts_of(["1", cell])


def test_currencies_are_not_added_up(write):
    for frame in MIXED, PAID | {"amount": ["5 USD", "300 JPY"]}:
        with pytest.raises(og.InputError, match=r"row 1: .*several currencies.*rates="):
            og.Graph(frame)
        assert og.Graph(frame, rates=RATES).weights.tolist() == [8]
        assert og.Graph(frame, weights=False).weights.tolist() == [2]
        with pytest.raises(og.InputError, match=r"row 1: .*has no rate"):
            og.Graph(frame, rates={"USD": 1})
    assert og.Graph(MIXED, currency=False).weights.tolist() == [305]
    assert og.Graph(MIXED | {"amount_usd": [5, 3]}, weights="amount_usd").weights.tolist() == [8]
    path = write("paid.csv", "payer,payee,amount,currency\na,b,5,USD\nb,c,300,JPY\n")
    assert command("detect", path)[0] == 1
    assert command("detect", path, "--rate", "USD=1", "--rate", "JPY=0.01")[0] == 0


def test_by_keeps_currencies_apart():
    log = og.EventLog(MIXED, by="Payment Currency")
    assert log.series(1)[0].weights.tolist() == [2]
    with pytest.raises(og.InputError, match="several currencies"):
        log.graph()


def test_a_stream_remembers_its_currency(tmp_path):
    monitor = og.Monitor(window=10)
    monitor.update({name: cells[:1] for name, cells in MIXED.items()})
    monitor.save(tmp_path / "state")
    with pytest.raises(og.InputError, match="several currencies"):
        og.Monitor.load(tmp_path / "state").update({name: own[1:] for name, own in MIXED.items()})


def test_held_amounts_keep_their_rates(tmp_path):
    def scores(amounts, **options):
        monitor = og.Monitor(window=1, **options)
        for time, amount in enumerate(amounts):
            event = {"from": ["a"], "to": ["b"], "time": [time], "amount": [amount]}
            yield from monitor.update(event | {"currency": ["JPY" if time % 3 else "USD"]}).score

    with pytest.warns(UserWarning, match="held"):
        held = list(scores([f"{n},200" for n in range(1, 51)] + ["51,200.0"], rates=RATES))
    plain = list(
        scores([(1000 * t + 1200) * (0.01 if t % 3 else 1) for t in range(51)], currency=False)
    )
    assert held[-15:] == plain[-15:]
    assert max(held[-15:]) > 0


def test_a_number_is_not_read_again_as_text(write):
    rows = [
        ("source", "target", "amount", "memo"),
        ("a", "b", 1.234, "x\ny"),
        ("b", "c", "12,5", ""),
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    records = json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
    for path in write("paid.xlsx", content.getvalue()), write("paid.json", records):
        for decimal in None, ",":
            assert og.read_graph(path, decimal=decimal).weights.tolist() == [1.234, 12.5]
