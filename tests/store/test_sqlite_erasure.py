import random
import re
from contextlib import closing

import pytest

from reverie.store.protocol import Delete, Key, Put
from reverie.store.sqlite import SqliteStore


def key(number):
    return Key("p", str(number))


@pytest.mark.parametrize("longest", [200, 900, 9000])
@pytest.mark.parametrize("seed", range(3))
def test_the_files_hold_just_the_bodies_that_are_stored(tmp_path, seed, longest):
    """Rewrites and deletions make SQLite rebalance its pages, which can leave copies of the rows it moves."""
    draw, bodies, versions = random.Random(seed), {}, iter(range(10**6))
    with closing(SqliteStore(tmp_path / "rows.db")) as store:

        def put(numbers):
            for number in numbers:
                bodies[number] = b"<%06d>" % next(versions) + b"x" * draw.randrange(longest)
            store.write_each([Put(key(number), bodies[number]) for number in numbers])

        put(range(1500))
        for _ in range(20):
            put(draw.sample(sorted(bodies), 20))
            gone = draw.sample(sorted(bodies), 50)
            store.write_each([Delete(key(number)) for number in gone])
            for number in gone:
                del bodies[number]
        store.scrub()
        assert [row.body for row in store.get(list(map(key, bodies)))] == list(bodies.values())
    held = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert sorted(re.findall(rb"<\d{6}>", held)) == sorted(body[:8] for body in bodies.values())


def test_the_room_of_deleted_rows_is_used_again(tmp_path):
    path, sizes = tmp_path / "rows.db", []
    with closing(SqliteStore(path)) as store:
        for first in range(0, 5000, 500):
            numbers = range(first, first + 500)
            store.write_each([Put(key(number), b"x" * (500 + number % 500)) for number in numbers])
            store.write_each([Delete(key(number)) for number in numbers])
            store.scrub()
            sizes.append(path.stat().st_size)
    assert sizes[-1] < 1.1 * sizes[0]
