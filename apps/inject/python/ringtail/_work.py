"""Work for a span, by a coroutine that shares its thread with others."""

import types
from typing import Any, Awaitable, Callable, Generator, TypeVar, cast

from ._native import Span, work_for

Value = TypeVar("Value")


@types.coroutine
def _each_step_within(work: Span, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    resume: Callable[[Any], Any] = steps.send
    given: Any = None
    while True:
        try:
            with work:
                awaited = resume(given)
        except StopIteration as finished:
            return finished.value
        try:
            resume, given = steps.send, (yield awaited)
        except GeneratorExit:
            steps.close()
            raise
        except BaseException as error:
            resume, given = steps.throw, error


async def working_for(id: int, awaitable: Awaitable[Value]) -> Value:
    """Awaits `awaitable`. The thread works for the span `id` while that runs, not while it waits.
    """
    return cast(Value, await _each_step_within(work_for(id), awaitable.__await__()))
