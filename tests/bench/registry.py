"""The rows of the benchmark, by the names that select them."""

from collections.abc import Callable

from setting import Setting

Row = Callable[[Setting], None]

ROWS: dict[str, Row] = {}


def row(name: str) -> Callable[[Row], Row]:
    """Registers a function that measures something and adds lines to a `report.Table`."""
    def register(measure: Row) -> Row:
        if name in ROWS:
            raise ValueError(f"two rows are named {name}")
        ROWS[name] = measure
        return measure
    return register
