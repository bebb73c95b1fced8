"""Draws the targets and options of a run."""

from functools import cache

from tests.support.tool import run_tool


@cache
def targets():
    rows = run_tool("--list-targets").stdout.splitlines()
    return [row.split()[0] for row in rows if row[:1].strip()]


@cache
def forms():
    rows = [row.split() for row in run_tool("--list-rules").stdout.splitlines()]
    return [row[1] for row in rows if row[2:3] == ["form"]]


def options_in(flags):
    """The same flags as the keys and values of an options file."""
    options, words = {}, iter(flags)
    for word in words:
        if word == "--input-shape":
            options.setdefault(word[2:], []).append(next(words))
        elif word == "--opset":
            options[word[2:]] = int(next(words))
        else:
            options[word[2:]] = word == "--unsafe-fixes" or next(words)
    return options


def draw_flags(random, graph):
    """Returns them with the indices of the feeds that the result must still take."""

    def chance(share):
        return random.random() < share

    names = random.sample(targets(), 2 if chance(0.15) else 1)
    # Most users name no target, and no-resize alone replaces every node.
    if chance(0.4 if graph.site else 0.15):
        names = ["generic"]
    elif chance(0.14):
        names = ["no-resize"]
    flags = ["--target", ",".join(names)]
    if chance(0.25):
        flags += ["--opset", str(random.randint(9, 21))]
    if chance(0.25):
        flags += ["--sizes", random.choice(["auto", "always", "always", "never"])]
    if chance(0.3):
        flags += ["--qdq", random.choice(["exact", "keep"])]
    if chance(0.25):
        chosen = random.sample(forms(), random.randint(1, 4))
        flags += [random.choice(["--select", "--ignore", "--ignore"]), ",".join(chosen)]
    if chance(0.1):
        flags.append("--unsafe-fixes")
    if not graph.dynamic_inputs or chance(0.8):
        return flags, list(range(len(graph.feeds)))
    for name in graph.dynamic_inputs:
        flags += ["--input-shape", f"{name}:{','.join(map(str, graph.feeds[0][name].shape))}"]
    return flags, [0]
