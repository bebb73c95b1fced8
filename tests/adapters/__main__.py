"""Runs models on one backend, in that backend's own environment.

Reads a JSON request a line, and answers each with a line: {}, {"seconds": ...} or {"error": ...}.
"""

import importlib
import json
import os
import sys
import time
import traceback
import warnings
from functools import cache

import numpy as np


def serve(backend):
    warnings.simplefilter("ignore")
    # Backends print as they like, so the answers get the real standard output to themselves.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    adapter = importlib.import_module("tests.adapters." + backend)
    run = adapter.start()

    @cache
    def loaded(model, inputs):
        once = adapter.load(model, dict(np.load(inputs)))
        once()
        return once

    def answer_to(request):
        model, inputs = request["model"], request["inputs"]
        if "outputs" in request:
            os.environ["CPU_FALLBACK"] = "1" * request["cpu_fallback"]
            os.environ["DEFAULT_SETTINGS"] = "1" * request["default_settings"]
            np.savez(request["outputs"], *run(model, dict(np.load(inputs))))
            return {}
        os.environ["DEFAULT_SETTINGS"] = ""
        once = loaded(model, inputs)
        # The run before fills the caches, which another model has had since.
        once()
        start = time.process_time()
        once()
        return {"seconds": time.process_time() - start}

    print("{}", file=answers, flush=True)
    for line in sys.stdin:
        try:
            answer = answer_to(json.loads(line))
        except Exception as error:
            # The backend's part of the traceback, which its user would see too.
            frames = traceback.extract_tb(error.__traceback__)
            traceback.print_list([each for each in frames if "site-packages" in each.filename])
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
