import warnings

import numpy as np
import pytest
from bs4 import BeautifulSoup
from scipy import sparse

import oddgraph as og
from shown_results import AWKWARD, awkward_events, awkward_nodes, eventful_log

PLANTED = og.simulate.attributed_graph(300, columns=20)
LOG = eventful_log()


@pytest.fixture
def report(tmp_path):
    def report(result, **options):
        result.report(path := tmp_path / "report.html", **{"top": 1} | options)
        return BeautifulSoup(path.read_bytes(), "html.parser")

    return report


def words(page):
    return " ".join(page.body.get_text(" ").split())


def rows(page, table):
    return [[cell.text for cell in row("td")] for row in page.select(f"#{table} tbody tr")]


def bag_of_words():
    tokens = PLANTED.attributes + 200 * np.arange(20)
    cells = np.ones(tokens.size), tokens.ravel(), np.arange(0, tokens.size + 1, 20)
    return og.detect(og.Graph(PLANTED.edges, sparse.csr_array(cells)))


def payments():
    amounts = [5 + number % 7 for number in range(200)] + [90_000]
    ends = [(number, number % 20) for number in range(200)] + [(7, 7)]
    return og.detect(og.Graph(ends, weights=amounts, bipartite=True))


def too_short():
    with warnings.catch_warnings(action="ignore"):
        return og.scan([[("ann", "bo")]] * 3)


def in_paris():
    times = np.datetime64("2024-03-30", "h") + LOG["time"]
    return og.scan(og.GraphSeries(LOG | {"time": times}, window="1h", tz="Europe/Paris"))


CASES = {
    "mixedad": (lambda: og.mixedad(PLANTED.graph), "flagged above 1"),
    "no attributes": (lambda: og.detect(PLANTED.edges), "The nodes have no attributes"),
    "no anomalies": (lambda: og.detect([(1, 2)]), "No node was flagged"),
    "no nodes left": (lambda: og.detect([(1, 2)], ignore=[1, 2]), "their links: 2 of the nodes"),
    "bag of words": (bag_of_words, "lacks it"),
    "two sides": (payments, "source:7"),
    "by": (lambda: og.scan(og.GraphSeries(LOG, by="topic")), "(topic is "),
    "ignore": (lambda: og.scan(LOG, ignore=[3], period=2), "ignored on request"),
    "time zone": (in_paris, "(Europe/Paris)"),
    "too short": (too_short, "does not say that all was well"),
    "monitor": (lambda: og.Monitor(window=1).update(LOG), "are left out. Its usual values"),
    "nothing closed": (lambda: og.Monitor().flush(), "No window has closed"),
    "degrees": (lambda: og.scan_statistic(LOG, k=0, weighted=True), "weight of links of its own"),
    "no score": (lambda: og.scan_statistic(LOG, tau=99), "Nothing was scored"),
}


@pytest.mark.parametrize("case", CASES)
def test_every_sort_of_result_has_a_report_and_a_notebook_display(report, case):
    make, expected = CASES[case]
    page = report(result := make())
    assert expected in words(page)
    assert (
        page.select_one(".lead").text == BeautifulSoup(result._repr_html_(), "html.parser").p.text
    )


def test_the_tables_and_cards_hold_the_findings(report):
    result = og.detect(PLANTED.graph)
    page = report(result, top=2, title="Q3 <review>")
    table = rows(page, "ranking")
    assert [row[1] for row in table] == list(map(str, result.top(result.is_anomaly.sum() + 50)))
    assert all(row[5] == result.explain(int(row[1])).reason for row in table)
    assert [int(row[1]) for row in rows(page, "communities")] == result.community_sizes.tolist()
    cards = page("article")
    assert [card.bdi.text for card in cards[:2]] == list(map(str, result.top(2)))
    assert {card.select_one(".tag").text for card in cards} == set(result.kind) - {"normal"}
    assert [link["href"] for link in page("a")] == [f"#{card['id']}" for card in cards]
    assert page.h1.text == page.title.text == "Q3 <review>"


def test_an_incident_has_its_suspects_their_histories_and_the_change(report):
    planted = og.simulate.event_log()
    [card] = report(og.scan(planted.series))("article")
    assert {int(row.td.text) for row in card.select(".suspects > tr")} == set(planted.group)
    assert len(card("svg")) == 4
    assert f"During: time {planted.window}" in card.text


def test_a_table_that_is_cut_short_says_so(report):
    chain = np.column_stack([np.arange(2999), np.arange(1, 3000)])
    result = og.mixedad(og.Graph(chain, np.arange(3000)[:, None] % 7))
    page = report(result, top=0)
    assert f"only the top 1,000 of the {result.is_anomaly.sum():,} flagged nodes" in words(page)
    assert "too many to trust" in words(page)
    assert (len(rows(page, "ranking")), page("article")) == (1000, [])


def test_long_ids_cannot_swell_the_file(tmp_path):
    ids = [f"{number}{'<' * 5000}" for number in range(600)]
    og.mixedad(og.Graph([ids[:2]], {"id": ids, "x": range(600)})).report(tmp_path / "r.html", top=1)
    assert (tmp_path / "r.html").stat().st_size < 2_000_000
    assert "of the 600 flagged nodes" in (tmp_path / "r.html").read_text("utf-8")


def test_characters_that_a_page_cannot_show_are_spelled_out(report):
    page = report(og.detect([("a\x00\n\u202e", "b")]), top=2)
    assert r"a\x00\n\u202e" in [row[1] for row in rows(page, "ranking")]


def test_a_notebook_shows_ids_as_text():
    for result in awkward_nodes(), og.scan(awkward_events()):
        shown = BeautifulSoup(result._repr_html_(), "html.parser")
        assert "$x$" in shown.text or "</svg>" in shown.text
        assert any(name in shown.text for name in AWKWARD[:2])
        assert not shown(["script", "img", "b", "i"])


def test_the_same_result_gives_the_same_file(tmp_path):
    for name in "first.html", "second.html":
        og.scan(LOG).report(tmp_path / name, top=1)
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


def test_an_input_is_never_written_over(write, tmp_path):
    edges = write("edges.csv", "source,target\na,b\n")
    (link := tmp_path / "edges.html").symlink_to(edges)
    result = og.detect(og.read_graph(edges))
    with pytest.raises(og.InputError, match="is an input"):
        result.report(link)
    with pytest.raises(og.InputError, match="top must be a whole number"):
        result.report(tmp_path / "report.html", top=-1)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["edges.csv", "edges.html"]
