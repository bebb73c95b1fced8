from lib.execute.runners import run_tvm


def start():
    return lambda path, inputs: run_tvm.load(path, inputs, ())()
