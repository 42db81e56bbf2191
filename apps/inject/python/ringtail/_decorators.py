"""Makes each call of a function a span.

`inspect` is imported where it is used, since that takes longer than all the rest of the package.
"""

import functools
import sys
from typing import (
    Any, AsyncGenerator, Callable, Dict, Generator, Sequence, Tuple, TypeVar, cast, overload)

from ._native import DEBUG_LINE, Span, span

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = Tuple[Any, ...]
Keywords = Dict[str, Any]
SpanOfCall = Callable[[Arguments, Keywords], Span]


def _around_function(function: Callable[..., Any], span_of: SpanOfCall) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        with span_of(arguments, keywords):
            return function(*arguments, **keywords)
    return call


def _around_coroutine(function: Callable[..., Any], span_of: SpanOfCall) -> Callable[..., Any]:
    async def call(*arguments: Any, **keywords: Any) -> Any:
        with span_of(arguments, keywords):
            return await function(*arguments, **keywords)
    return call


def _around_generator(function: Callable[..., Any], span_of: SpanOfCall) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with span_of(arguments, keywords):
            return (yield from function(*arguments, **keywords))
    return call


def _around_async_generator(function: Callable[..., Any],
                            span_of: SpanOfCall) -> Callable[..., Any]:
    # There is no `yield from` for these.
    async def call(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with span_of(arguments, keywords):
            generator = function(*arguments, **keywords)
            step = _first_step(generator)
            while True:
                try:
                    item = await step
                except StopAsyncIteration:
                    return
                try:
                    step = generator.asend((yield item))
                except GeneratorExit:
                    await generator.aclose()
                    raise
                except BaseException as error:
                    step = generator.athrow(error)
    return call


def _first_step(generator: AsyncGenerator[Any, Any]) -> Any:
    """Hides `generator` from the event loop, which would close it while its wrapper does too."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
    try:
        return generator.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


def _wrap(function: Any, span_of: SpanOfCall) -> Any:
    import inspect

    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(_wrap(function.__func__, span_of))
    if not callable(function) or inspect.isclass(function):
        raise TypeError(f"only a function can be traced, not {function!r}")
    around = (_around_coroutine if inspect.iscoroutinefunction(function)
              else _around_async_generator if inspect.isasyncgenfunction(function)
              else _around_generator if inspect.isgeneratorfunction(function)
              else _around_function)
    return functools.wraps(function)(around(function, span_of))


def within(model: Span, function: Function) -> Function:
    """What a Span does as a decorator."""
    return cast(Function, _wrap(function, lambda arguments, keywords: model.__copy__()))


def _span_with_parameters(function: Callable[..., Any], name: str, level: int,
                          fields: Sequence[str]) -> SpanOfCall:
    import inspect

    parameters = inspect.signature(function).parameters
    places = []
    for field in fields:
        found = parameters.get(field)
        if found is None or found.kind in (found.VAR_POSITIONAL, found.VAR_KEYWORD):
            raise ValueError(f"{name} has no parameter {field!r}")
        index = sys.maxsize if found.kind is found.KEYWORD_ONLY else list(parameters).index(field)
        places.append((field, index, None if found.default is found.empty else found.default))

    def span_of(arguments: Arguments, keywords: Keywords) -> Span:
        return span(name, level, **{
            field: arguments[index] if index < len(arguments) else keywords.get(field, default)
            for field, index, default in places})
    return span_of


@overload
def traced(__function: Function) -> Function: ...


@overload
def traced(__name: str = ..., *, fields: Sequence[str] = ...,
           level: int = ...) -> Callable[[Function], Function]: ...


def traced(__name: Any = "", *, fields: Sequence[str] = (), level: int = DEBUG_LINE) -> Any:
    """Decorates a function so that each call is a span, by default named `module:function`.

    `fields` names the parameters to record. The span of a coroutine or a generator lasts from its
    first step until it finishes or is closed.
    """
    if not isinstance(__name, str):
        return traced(fields=fields, level=level)(__name)
    if isinstance(fields, str):
        raise TypeError(f"fields is a list of names, such as [{fields!r}]")

    def decorate(function: Any) -> Any:
        plain = function.__func__ if isinstance(function, (staticmethod, classmethod)) else function
        named = plain if hasattr(plain, "__qualname__") else type(plain)
        name = __name or f"{named.__module__}:{named.__qualname__}"
        model = span(name, level)
        if not fields:
            return within(model, function)
        return _wrap(function, _span_with_parameters(plain, name, level, fields))
    return decorate
