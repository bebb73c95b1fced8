from lib.execute.runners import run_tract


def load(path, inputs):
    return run_tract.load(path, inputs, ())


def start():
    return lambda path, inputs: load(path, inputs)()
