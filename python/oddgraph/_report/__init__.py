"""The report: one HTML file that holds its own pictures, style and script."""

import io
import re
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import Any

from .._core import VERSION
from .._findings.result import Ranking, Result
from .._util.errors import InputError, check_count, optional
from .._util.files import FilePath, check_writable, replacing
from .._util.words import node_name, visible
from ..plot import draw

# Keeps the file small enough to mail.
_MOST_PICTURED = 30
_TEMPLATES = Path(__file__).with_name("templates")
_MOST_TABLE_BYTES = 500_000
# Text stays text, so that a browser can search it and find fonts for it.
_SVG = {"svg.fonttype": "none", "svg.hashsalt": "oddgraph"}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


def check_report(path: FilePath, inputs: Iterable[FilePath]) -> Path:
    """The file, if it may be written and the libraries are there."""
    file = check_writable(path, inputs, "report")
    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report is a web page, so end {path} in .html")
    for library in "matplotlib", "jinja2":
        optional(library, "matplotlib jinja2")
    return file


def write_report(result: Result, path: FilePath, *, top: int, title: str | None) -> None:
    check_report(path, files := result.provenance.files)
    script = (_TEMPLATES / "report.js").read_text("utf-8")
    html = _template(result.report_template).render(
        result.report_context(min(check_count("top", top), _MOST_PICTURED)),
        title=title,
        result=result,
        # Names alone: a folder would tell of the writer's machine.
        files=list(dict.fromkeys(file.name for file in files)),
        version=VERSION,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as draft:
        draft.write_bytes(html.encode())


def _template(file: Path) -> Any:
    jinja2 = optional("jinja2")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_TEMPLATES, file.parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(commas="{:,}".format, name=node_name, svg=_svg, fitted=_fitted)
    return environment.get_template(file.name)


def _shown(value: object) -> object:
    return value if hasattr(value, "__html__") else visible(value)


def _svg(picture: object) -> Any:
    """An svg element, which looks the same whatever the caller's matplotlib settings are."""
    with optional("matplotlib.style").context(["default", _SVG]):
        figure: Any = draw(picture).figure
        figure.savefig(text := io.StringIO(), format="svg", metadata=_NO_METADATA)
    svg = text.getvalue()
    # Every picture would use the same ids for its groups.
    return optional("markupsafe").Markup(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))


def _fitted(ranking: Ranking) -> Ranking:
    """The rows that fit the file, however long the ids are."""
    escape = optional("markupsafe").escape
    sizes = accumulate(
        sum(len(escape(cell.text).encode(errors="backslashreplace")) for cell in row)
        for row in ranking.rows
    )
    return ranking._replace(rows=ranking.rows[: sum(size <= _MOST_TABLE_BYTES for size in sizes)])
