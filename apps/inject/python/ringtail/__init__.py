"""Events, spans and counters for the Ringtail tracer.

    with ringtail.span("shop:checkout", cart=41):
        ringtail.event("shop:order", item="tea", price=9.5)

Record a program with `ringtail record -- python3 app.py`. While nothing records it, these calls
have no effect. From this import on, the records of `logging` are the event `python:log`.
"""

from . import _logs
from ._decorators import traced
from ._native import (
    ALERT, CRIT, DEBUG, DEBUG_FUNCTION, DEBUG_LINE, DEBUG_MODULE, DEBUG_PROCESS, DEBUG_PROGRAM,
    DEBUG_SYSTEM, DEBUG_UNIT, EMERG, ERR, INFO, NOTICE, WARNING, RefusedWarning, Span, begin,
    counter, end, event, id_from_traceparent, id_new, id_to_traceparent, span, work_for)
from ._work import working_for

__all__ = [
    "ALERT", "CRIT", "DEBUG", "DEBUG_FUNCTION", "DEBUG_LINE", "DEBUG_MODULE", "DEBUG_PROCESS",
    "DEBUG_PROGRAM", "DEBUG_SYSTEM", "DEBUG_UNIT", "EMERG", "ERR", "INFO", "NOTICE", "WARNING",
    "RefusedWarning", "Span", "begin", "counter", "end", "event", "id_from_traceparent", "id_new",
    "id_to_traceparent", "span", "traced", "work_for", "working_for"]

_logs.install()
