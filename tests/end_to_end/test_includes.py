"""Each folder of the library includes nothing from the folders above it, so there is no cycle."""

import re

import pytest

from tests.support.tool import ROOT

LAYERS = [
    *(
        "support",
        "os",
        "io",
        "graph",
        "analysis",
        "opset",
        "resize",
        "resampler",
        "rule",
        "plan",
        "forms",
    ),
    *("target", "gate", "execute", "profiler", "diagnose", "report", "driver"),
]


def test_every_folder_has_its_place():
    assert {path.relative_to(ROOT / "lib").parts[0] for path in ROOT.glob("lib/*/*.h")} == set(
        LAYERS
    )


@pytest.mark.parametrize("folder", LAYERS)
def test_folder_includes_only_itself_and_the_folders_below(folder):
    sources = [*(ROOT / "lib" / folder).rglob("*.h"), *(ROOT / "lib" / folder).rglob("*.cpp")]
    text = "".join(path.read_text() for path in sources)
    included = set(re.findall(r'#include "(?:lib/(\w+)|passes|tools)/', text))
    assert {folder} <= included <= set(LAYERS[: LAYERS.index(folder) + 1])
