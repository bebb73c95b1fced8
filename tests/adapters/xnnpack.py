from tests.adapters.ort import start_provider


def start():
    # It is itself the CPU, so no other operator loses by falling back.
    return start_provider("XnnpackExecutionProvider", watched={"Resize", "Upsample"})
