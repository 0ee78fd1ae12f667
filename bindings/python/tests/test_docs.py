"""The examples of the manual and the docstrings."""

import doctest
import re

import dicevm
import pytest
from conftest import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/bots.md", "docs/anydice-and-icepool.md"])
def test_examples_print_what_they_show(page):
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert result.attempted and not result.failed


def test_the_docstring_does_too():
    result = doctest.testmod(dicevm)
    assert result.attempted and not result.failed


def test_all_that_is_public_has_a_docstring():
    classes = [it for name in dicevm.__all__ if isinstance(it := getattr(dicevm, name), type)]
    members = [(kind, name) for kind in classes for name in vars(kind) if not name.startswith("_")]
    assert [member for member in members if not getattr(*member).__doc__] == []
