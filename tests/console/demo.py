"""A believable project to look at. `python -m tests.console.demo` retakes the README's picture."""

import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from reverie import clock
from reverie.tenancy.projects import create_project
from tests.support import browser, local_host
from tests.support.host import Api

PICTURE = Path(__file__).parents[2] / "docs/images/console.png"

_MAYA = [
    (420, "I live in Leeds."),
    (400, "I'm vegetarian, and I'm allergic to peanuts."),
    (330, "I work at Northwind Labs."),
    (260, "I moved to Berlin."),
    (200, "My sister Priya lives in Toronto."),
    (150, "I prefer window seats on long flights."),
    (75, "I moved to Lisbon."),
    (60, "My manager is Daniel Okafor."),
    (31, "I'm training for a half marathon in March."),
    (12, "I love Japanese food, especially ramen."),
    (2, "I'm learning Portuguese."),
]
_MAYA_FACTS = [
    (190, 0.2, "Asked for a reminder about a dentist appointment"),
    (140, 0.3, "Was comparing two standing desks"),
    (110, 0.15, "Had a cold in the autumn"),
    (58, 0.6, "Daniel Okafor works at Northwind Labs."),
    (50, 0.6, "Northwind Labs is based in Amsterdam."),
    (44, 0.6, "Priya works at Maple Health."),
    (20, 0.6, "Sofia Marques reports to Daniel Okafor."),
    (9, 0.7, "Prefers quiet restaurants for team dinners"),
]
_OTHERS = {
    "tomas.berg": ["I live in Oslo and I work at Fjord Energy.", "I have a dog named Bamse. I love skiing."],
    "amara.diallo": [
        "I'm a nurse. I live in Lyon.",
        "I speak French and Wolof.",
        "I am allergic to shellfish.",
    ],
    "kenji.sato": ["I live in Osaka and I play the cello."],
    "lucia.ferrari": ["I work at Ponte Design.", "I prefer short answers. My favourite city is Turin."],
}


@contextmanager
def days_ago(days):
    with patch.object(clock, "now", lambda now=clock.now: now() - days * clock.DAY):
        yield


def demo_project(host):
    project, key = create_project(
        host.engine.store, "Concierge", "acme", "pro", key_name="Production backend"
    )
    api = Api(host, project.id, key)

    def remember_later(text, **fields):
        api.wait("writes/" + api.remember(text, **fields, **{"async": True})["requestId"])

    steps = [(days, api.remember, text, {}) for days, text in _MAYA]
    steps += [(days, api.write, text, {"importance": weight}) for days, weight, text in _MAYA_FACTS]
    for place, (user, said) in enumerate(_OTHERS.items()):
        steps += [(3 * place, remember_later, text, {"userId": user}) for text in said]
    for days, store, text, fields in sorted(steps, key=lambda step: -step[0]):
        with days_ago(days):
            store(text, **{"userId": "maya.chen", **fields})
    for text in ("Releases go out on Tuesdays", "The design review is led by Sofia Marques"):
        api.write(text, scope="workspace", workspaceId="platform-team", userId="maya.chen")
    api.write("Is booking a trip to Kyoto", scope="session", sessionId="chat-8841")
    api.search("food allergies", userId="maya.chen")
    host.settle()
    return api


def _retake_picture():
    with (
        tempfile.TemporaryDirectory() as folder,
        local_host.running(Path(folder)) as host,
        browser.launched() as chromium,
        browser.opened(chromium, viewport={"width": 1360, "height": 860}, device_scale_factor=1.5) as page,
    ):
        page.goto(f"{host.url}/console#key={demo_project(host).key}")
        page.get_by_role("link", name="maya.chen").click()
        page.get_by_role("link", name="Recall", exact=True).click()
        page.get_by_role("searchbox", name="Ask as").fill("What food should I order for dinner with Daniel?")
        page.get_by_role("button", name="Recall").click()
        page.get_by_text("Ranking signals").first.click()
        page.mouse.click(900, 20)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    _retake_picture()
