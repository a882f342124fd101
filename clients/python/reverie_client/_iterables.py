"""Results that arrive in parts. Use `for` with `Reverie`, and `async for` with `AsyncReverie`."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from typing import Generic, Protocol, Self, TypeVar

import httpx2

from reverie_client._errors import StreamError, reading
from reverie_client._plans import Awaiting, Blocking, D, Plan

T = TypeVar("T")
_T_co = TypeVar("_T_co", covariant=True)


class Pages(Generic[D, T]):
    """Fetches each page when it is reached."""

    def __init__(self, driver: D, page: Callable[[str | None], Plan[tuple[Sequence[T], str | None]]]) -> None:
        self._driver: D = driver
        self._page = page

    def __iter__(self: "Pages[Blocking, T]") -> Iterator[T]:
        cursor = None
        while True:
            items, cursor = self._driver.run(self._page(cursor))
            yield from items
            if cursor is None:
                return

    async def __aiter__(self: "Pages[Awaiting, T]") -> AsyncIterator[T]:
        cursor = None
        while True:
            items, cursor = await self._driver.run(self._page(cursor))
            for item in items:
                yield item
            if cursor is None:
                return


class Decoder(Protocol[_T_co]):
    def feed(self, data: bytes) -> Iterator[_T_co]: ...

    def finish(self) -> None: ...


class Stream(Generic[T]):
    """Reading to the end frees the connection. To stop early, use it in a `with` block."""

    def __init__(self, response: httpx2.Response, decoder: Decoder[T]) -> None:
        self._response = response
        self._decoder = decoder

    def __iter__(self) -> Iterator[T]:
        with self, reading(self._response):
            for data in self._response.iter_bytes():
                yield from self._decoder.feed(data)
            self._decoder.finish()

    async def __aiter__(self) -> AsyncIterator[T]:
        async with self:
            with reading(self._response):
                async for data in self._response.aiter_bytes():
                    for item in self._decoder.feed(data):
                        yield item
                self._decoder.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._response.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._response.aclose()


class RawBytes:
    def feed(self, data: bytes) -> Iterator[bytes]:
        yield data

    def finish(self) -> None:
        pass


class ServerSentEvents(Generic[T]):
    """`read` turns an event's name and data into an item, or None, and says whether it is the last.

    The framing is done here because line readers also split at separators that JSON text may hold.
    """

    def __init__(self, read: Callable[[str, bytes], tuple[T | None, bool]]) -> None:
        self._read = read
        self._partial, self._name, self._has_ended = b"", "", False

    def feed(self, data: bytes) -> Iterator[T]:
        *lines, self._partial = (self._partial + data).split(b"\n")
        for line in lines:
            field, _, value = line.partition(b":")
            if field == b"event":
                self._name = value.strip().decode()
            elif field == b"data":
                item, self._has_ended = self._read(self._name, value.strip())
                self._name = ""
                if item is not None:
                    yield item

    def finish(self) -> None:
        if not self._has_ended:
            raise StreamError("The stream ended before the reply was complete.")
