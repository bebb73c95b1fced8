"""One of the runners behind --verify-on, as a command: built_in.py MODULE FOLDER..."""

import importlib
import runpy
import sys
from pathlib import Path

RUNNERS = Path(__file__).parents[2] / "lib/execute/runners"

sys.path.append(str(RUNNERS))
sys.modules["backend"] = importlib.import_module(sys.argv.pop(1))
sys.modules["backend"].OPTIONS = {}
runpy.run_path(str(RUNNERS / "main.py"))
