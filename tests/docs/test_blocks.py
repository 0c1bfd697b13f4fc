"""Each fenced `c` or `python` block in the docs is a program that succeeds beside trips.arrow."""

import re

import pytest
from programs import TOP, blocks_of, run_block

BLOCKS = list(blocks_of(TOP))


def test_the_docs_have_blocks_in_both_languages():
    assert {block.language for block in BLOCKS} == {"c", "python"}


@pytest.mark.parametrize(
    "block",
    [pytest.param(b, id=b.where, marks=[pytest.mark.spark] * b.needs_spark) for b in BLOCKS],
)
def test_block_runs(block, tmp_path, trips, libnock_path):
    run_block(block, tmp_path, trips, libnock_path)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*TOP.glob("*.md"), *TOP.glob("docs/*.md")], ids=lambda p: p.name)
def test_each_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"
