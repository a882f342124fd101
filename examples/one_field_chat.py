"""Chats through Reverie with OpenAI's own client. One field, `memory`, recalls before and remembers after.

python examples/one_field_chat.py ada "I'm allergic to peanuts."
python examples/one_field_chat.py ada "Which foods should I avoid?"
"""

import os
import sys

from openai import OpenAI

user_id, question = sys.argv[1:]

client = OpenAI(base_url=f"{os.environ['REVERIE_URL']}/v1", api_key=os.environ["REVERIE_API_KEY"])
reply = client.chat.completions.create(
    model="gpt-4o-mini",
    messages=[{"role": "user", "content": question}],
    extra_body={"memory": {"userId": user_id}},
)
print(reply.choices[0].message.content)
