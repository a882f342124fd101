"""The manual's `python` and `bash` blocks are run. Its `sh` blocks install, deploy or need your own files."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.local_service import service_env

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"python": [sys.executable, "-c"], "bash": ["bash", "-euc"]}
NEEDING_A_MODEL = ("chat.md", "README.md")


def script(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize(
    ("page", "language"),
    [pytest.param(p, each, id=f"{p.name}-{each}") for p in PAGES for each in RUNNERS if script(p, each)],
)
def test_the_snippets_of_a_page_run_in_order(page, language, project, model, tmp_path):
    if page.name not in NEEDING_A_MODEL:
        project.host.configure()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | model.env | service_env(project) | {"PATH": path, "MEM0_DIR": str(tmp_path)}
    command = [*RUNNERS[language], script(page, language)]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_each_guarantee_names_a_test_that_exists():
    named = re.findall(r"`(\w+/test_\w+\.py)(?:::(\w+))?`", (ROOT / "docs/security.md").read_text())
    assert named
    for file, test in named:
        assert f"def {test or 'test_'}" in (ROOT / "tests" / file).read_text()
