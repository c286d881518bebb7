"""DuckDB, which reads Parquet and JSON, and writes tables. It is imported only when needed."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from .._util.arrays import Array
from .._util.jobs import current_job

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Answer = TypeVar("Answer")


def connect() -> "DuckDBPyConnection":
    """A private database that downloads nothing and spills nothing to disk."""
    import duckdb

    private: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    database = duckdb.connect(config=private | {"threads": current_job().threads})
    database.execute("SET enable_progress_bar = false")
    return database


def holding(columns: Mapping[str, Array]) -> "DuckDBPyConnection":
    """A database with the table `columns`. Object arrays must hold only text and None."""
    database = connect()
    # Without this, DuckDB guesses the type of an object array from a sample of it.
    database.execute("SET pandas_analyze_sample = 0")
    return database.register("columns", dict(columns))


def wait_for(database: "DuckDBPyConnection", query: Callable[[], Answer]) -> Answer:
    """Run a query on another thread, because DuckDB may not notice Ctrl-C until it is done."""
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(query)
        try:
            return answer.result()
        finally:
            while not answer.done():
                database.interrupt()
                wait([answer], timeout=0.05)


def sql_text(text: str) -> str:
    """Text as a SQL literal."""
    return "'" + text.replace("'", "''") + "'"
