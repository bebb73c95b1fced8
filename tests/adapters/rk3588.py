from tests.adapters.rknn import start_for


def start():
    return start_for("rk3588")
