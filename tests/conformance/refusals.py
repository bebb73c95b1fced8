"""Holds --explain to the errors that backends really gave."""

import re
import subprocess
from dataclasses import dataclass

from tests.support.tool import BINARY

LEAST_SHARE = 0.9
# Fewer say little about a share.
FEWEST = 30


@dataclass(frozen=True)
class Refusal:
    # All that a user would see: what the backend printed, and then its exception.
    text: str
    # The rules that --check found for the node.
    rules: frozenset[str]

    @property
    def kind(self):
        """Its last words, without numbers and folders."""
        ending = " ".join(self.text.strip().splitlines()[-2:])
        return tuple(re.findall("[A-Za-z]+", re.sub(r"\S*/", "", ending)))

    def is_explained(self):
        done = subprocess.run(
            [BINARY, "--explain", "-"], input=self.text, capture_output=True, text=True, check=False
        )
        return bool(self.rules & set(re.findall(r"^## RF\d+ (\S+)", done.stdout, re.M)))


def distinct(refusals):
    return list({each.kind: each for each in refusals}.values())
