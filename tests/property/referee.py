"""onnx's checker and ONNX Runtime with its optimizer off, in a process that may die."""

import multiprocessing

import onnx

from tests.support import runtime
from tests.support.worker import PATIENCE, Refused


def check(path):
    onnx.checker.check_model(path, full_check=True)


def run(path, feeds):
    """For each feed, the outputs or a Refused."""
    session = runtime.session_of(path, optimize=False)

    def outputs(feed):
        try:
            return session.run(None, feed)
        except Exception as error:
            return Refused(str(error))

    return [outputs(feed) for feed in feeds]


def serve(connection):
    while True:
        try:
            function, arguments = connection.recv()
        except EOFError:
            return
        try:
            connection.send(function(*arguments))
        except Exception as error:
            connection.send(Refused(str(error)))


class Referee:
    def __init__(self):
        # A crash then costs a fork, not the imports.
        self.context = multiprocessing.get_context("forkserver")
        self.context.set_forkserver_preload([__name__])
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.join()
            self.connection.close()
        self.process = None

    def ask(self, function, *arguments):
        if not self.process:
            self.connection, theirs = self.context.Pipe()
            self.process = self.context.Process(target=serve, args=[theirs], daemon=True)
            self.process.start()
            theirs.close()
        try:
            self.connection.send((function, arguments))
            if self.connection.poll(PATIENCE):
                return self.connection.recv()
            reason = f"no answer in {PATIENCE} s"
        except (EOFError, ConnectionError):
            reason = "it crashed"
        self.stop()
        return Refused(reason)

    def objection(self, path):
        """The checker's Refused, or None."""
        return self.ask(check, path)

    def outputs(self, path, feeds):
        """For each feed, the outputs or a Refused."""
        answer = self.ask(run, path, feeds)
        return [answer] * len(feeds) if isinstance(answer, Refused) else answer
