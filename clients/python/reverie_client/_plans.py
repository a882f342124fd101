"""How one definition serves both clients.

An operation is a generator, its plan, which yields the I/O that it needs and is sent each outcome.
Only the two drivers here do I/O: one blocks and one awaits.
"""

import functools
import inspect
import time
from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, get_args, overload

import anyio
import httpx2

T = TypeVar("T")
P = ParamSpec("P")


@dataclass(frozen=True, slots=True)
class Send:
    """Its outcome is the response, or the error that came instead."""

    request: httpx2.Request
    stream: bool = False


@dataclass(frozen=True, slots=True)
class Pause:
    seconds: float


Plan = Generator[Send | Pause, Any, T]


class Blocking:
    def __init__(self, http: httpx2.Client) -> None:
        self.http = http

    def run(self, plan: Plan[T]) -> T:
        outcome = None
        while True:
            try:
                step = plan.send(outcome)
            except StopIteration as finished:
                return finished.value  # type: ignore[no-any-return]
            outcome = self._perform(step)

    def _perform(self, step: Send | Pause) -> httpx2.Response | httpx2.RequestError | None:
        if isinstance(step, Pause):
            time.sleep(step.seconds)
            return None
        try:
            response = self.http.send(step.request, stream=step.stream)
            if not response.is_success:
                response.read()
        except httpx2.RequestError as failure:
            return failure
        return response


class Awaiting:
    def __init__(self, http: httpx2.AsyncClient) -> None:
        self.http = http

    async def run(self, plan: Plan[T]) -> T:
        outcome = None
        while True:
            try:
                step = plan.send(outcome)
            except StopIteration as finished:
                return finished.value  # type: ignore[no-any-return]
            outcome = await self._perform(step)

    async def _perform(self, step: Send | Pause) -> httpx2.Response | httpx2.RequestError | None:
        if isinstance(step, Pause):
            await anyio.sleep(step.seconds)
            return None
        try:
            response = await self.http.send(step.request, stream=step.stream)
            if not response.is_success:
                await response.aread()
        except httpx2.RequestError as failure:
            return failure
        return response


D = TypeVar("D", Blocking, Awaiting)
_D_co = TypeVar("_D_co", covariant=True)


class _Driven(Protocol[_D_co]):
    @property
    def _driver(self) -> _D_co: ...


def checking_keywords(method: Callable[P, T]) -> Callable[P, T]:
    """Refuses a keyword that the method's `**options: Unpack[...]` lacks. The service would ignore it."""
    parameters = inspect.signature(method).parameters
    if "options" not in parameters:
        return method
    known = {*parameters, *get_args(parameters["options"].annotation)[0].__annotations__} - {"options"}

    @functools.wraps(method)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        if unknown := kwargs.keys() - known:
            raise TypeError(f"{method.__name__}() got an unexpected keyword argument {min(unknown)!r}")
        return method(*args, **kwargs)

    return checked


class operation(Generic[P, T]):
    """Turns a method that returns a plan into one that runs it with its owner's driver."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Plan[T]]) -> None:
        checked = checking_keywords(describe)

        @functools.wraps(describe)
        def method(owner: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return owner._driver.run(checked(owner, *args, **kwargs))

        self._method: Any = method

    @overload
    def __get__(self, owner: _Driven[Blocking], kind: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, owner: _Driven[Awaiting], kind: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, owner: object, kind: type) -> Any:
        return self._method.__get__(owner, kind)
