"""A LangGraph graph that recalls before its model node and remembers after it.

python examples/langgraph_agent.py ada "I'm allergic to peanuts."
python examples/langgraph_agent.py ada "Which foods should I avoid?"
"""

import asyncio
import sys
from dataclasses import dataclass

from langgraph.graph import START, StateGraph
from openai import AsyncOpenAI

from reverie_client import AsyncReverie

reverie, openai = AsyncReverie(), AsyncOpenAI()


@dataclass
class Turn:
    user_id: str
    question: str
    notes: str = ""
    answer: str = ""


async def recall(turn: Turn) -> dict[str, str]:
    return {"notes": await reverie.memory.recall(turn.user_id, turn.question)}


async def respond(turn: Turn) -> dict[str, str]:
    reply = await openai.chat.completions.create(
        model="gpt-4o-mini",
        messages=[
            {"role": "system", "content": f"You are a helpful assistant.\n\n{turn.notes}"},
            {"role": "user", "content": turn.question},
        ],
    )
    return {"answer": reply.choices[0].message.content or ""}


async def remember(turn: Turn) -> None:
    # This only queues the exchange, so the user does not wait for extraction.
    await reverie.memory.remember_later(turn.user_id, user=turn.question, assistant=turn.answer)


graph = StateGraph(Turn).add_sequence([recall, respond, remember]).add_edge(START, "recall").compile()


async def main(user_id: str, question: str) -> None:
    async with reverie, openai:
        print((await graph.ainvoke(Turn(user_id, question)))["answer"])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
