"""Copies users' memories out of Mem0, then reads them with the same client and one changed argument.

It is safe to run again, and changes nothing in Mem0. MEM0_API_KEY is the old key.

python examples/move_from_mem0.py ada grace
"""

import os
import sys
from itertools import count
from typing import Any

from mem0 import MemoryClient

from reverie_client import Reverie

old = MemoryClient(host=os.environ.get("MEM0_HOST"))
reverie = Reverie()


def as_record(memory: dict[str, Any], user_id: str) -> dict[str, Any]:
    return {
        "id": memory["id"],  # The old id still finds it, and a second copy is skipped.
        "userId": user_id,
        "content": memory["memory"],
        "metadata": memory.get("metadata"),
        "tags": {name: memory[name] for name in ("agent_id", "app_id", "run_id") if memory.get(name)},
        "createdAt": memory.get("created_at"),
        "expiresAt": memory.get("expiration_date"),
    }


for user_id in sys.argv[1:]:
    copied = skipped = 0
    for number in count(1):
        page = old.get_all(filters={"user_id": user_id}, page=number, page_size=100)
        if page["results"]:
            outcome = reverie.memory.import_records([as_record(each, user_id) for each in page["results"]])
            copied, skipped = copied + outcome.imported, skipped + outcome.skipped
        if not page["next"]:
            break
    print(f"{user_id}: {copied} copied, {skipped} skipped")

# From here on, the application's own code stays as it is.
new = MemoryClient(api_key=os.environ["REVERIE_API_KEY"], host=os.environ["REVERIE_URL"])
for user_id in sys.argv[1:]:
    print(f"{user_id}: {new.get_all(filters={'user_id': user_id})['count']} in Reverie")
