"""Adds memory to a model call that you already make. The three marked lines are all of it.

python examples/beside_your_model.py ada "I'm allergic to peanuts."
python examples/beside_your_model.py ada "Which foods should I avoid?"
"""

import sys

from openai import OpenAI

from reverie_client import Reverie

user_id, question = sys.argv[1:]

memory = Reverie().memory  # 1
notes = memory.recall(user_id, question)  # 2

reply = OpenAI().chat.completions.create(
    model="gpt-4o-mini",
    messages=[
        {"role": "system", "content": f"You are a helpful assistant.\n\n{notes}"},
        {"role": "user", "content": question},
    ],
)
answer = reply.choices[0].message.content
print(answer)

memory.remember(user_id, user=question, assistant=answer)  # 3
