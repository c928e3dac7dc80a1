"""The Python in the README and the manual runs, a page at a time."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", ROOT / "crates/evo-py/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.filterwarnings("ignore::evobayes.EvoWarning")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name == "README.md" or BLOCK.search(page.read_text())],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_the_python_of_a_page_runs(page):
    code = "".join(BLOCK.findall(page.read_text()))
    assert code
    exec(compile(code, str(page), "exec"), {"__name__": "manual"})
