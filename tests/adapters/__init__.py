"""One module per backend. Its start() returns run(path, inputs), which returns the outputs.

A backend that is timed also has load(path, inputs), which returns a function that runs the model.
Where --verify-on has a runner for the backend, the module only adds the tests' settings to that.
"""

import os


def uses_defaults():
    """Whether to leave every setting as a user finds it. Otherwise a backend is held to float32 and
    one thread, so that results can be compared closely and timed."""
    return bool(os.environ.get("DEFAULT_SETTINGS"))
