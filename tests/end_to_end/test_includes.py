"""The lowest folders of the library include nothing from the folders above them."""

import re

import pytest

from tests.support.tool import ROOT

LAYERS = ["lib/support", "lib/os", "lib/io"]


@pytest.mark.parametrize("folder", LAYERS)
def test_folder_includes_only_itself_and_the_folders_below(folder):
    text = "".join(path.read_text() for path in (ROOT / folder).iterdir())
    included = set(re.findall(r'#include "(.*)/', text))
    assert {folder} <= included <= set(LAYERS[: LAYERS.index(folder) + 1])
