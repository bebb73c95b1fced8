"""Runs models on one backend, in that backend's own environment.

Reads a JSON request a line, and answers each with a line: {} or {"error": ...}.
"""

import importlib
import json
import os
import sys
import warnings

import numpy as np


def serve(backend):
    warnings.simplefilter("ignore")
    # Backends print as they like, so the answers get the real standard output to themselves.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    run = importlib.import_module("tests.adapters." + backend).start()
    print("{}", file=answers, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            np.savez(request["outputs"], *run(request["model"], dict(np.load(request["inputs"]))))
            answer = {}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
