"""Calls a function in a process of its own, since ONNX Runtime crashes on some legal nodes."""

import multiprocessing
import warnings


def isolated(function, otherwise):
    """Returns the function's result, or `otherwise` if it raises or crashes."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def answer():
        try:
            sender.send(function())
        except Exception:
            sender.send(otherwise)

    child = context.Process(target=answer)
    # Python warns of a fork beside other threads. The child uses none of their locks.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return otherwise
    finally:
        child.join()
