"""Reads version 2 of HPCToolkit's measurement file, and checks the rules of its tree."""

import io
import struct
from typing import NamedTuple

ROOT, PARTIAL_ROOT = (None, 0), (None, 1)


class Node(NamedTuple):
    path: tuple  # of (module, address), from below the root down to this node
    costs: dict[str, int]


class Measurements(NamedTuple):
    facts: dict[str, str]
    modules: list[str]
    leaves: list[Node]
    totals: dict[str, int]


def read_hpcrun(data: bytes) -> Measurements:
    stream = io.BytesIO(data)

    def take(layout):
        values = struct.unpack(f">{layout}", stream.read(struct.calcsize(f">{layout}")))
        return values if len(values) > 1 else values[0]

    def text():
        return take(f"{take('I')}s").decode()

    def named_values():
        return dict((text(), text()) for _ in range(take("I")))

    assert take("18s5sc") == (b"HPCRUN-profile____", b"02.00", b"b")
    facts = named_values()
    assert take("8sQQI") == (b"EPOCH___", 0, 1, 1)
    named_values()

    metrics = []
    for _ in range(take("I")):
        name, _ = text(), text()
        kind, value_format, shown, period = take("BxB3xB9xQ")
        assert (kind, value_format, shown, period, text(), text()) == (1, 1, 1, 1, "", "")
        take("HHdQ")
        metrics.append(name)

    modules = [None]
    for _ in range(take("I")):
        assert take("H") == len(modules)
        modules.append(text())
        take("Q")

    paths, leaves = {}, []
    for index in range(take("Q")):
        number, parent, module, address, *costs = take(f"iiHQ{len(metrics)}Q")
        place = modules[module], address
        assert number and number % 2 == 0
        assert (parent == 0) == (place == ROOT) == (index == 0)
        path = (*paths[parent], place) if parent else ()
        if number < 0:
            leaves.append(Node(path, dict(zip(metrics, costs))))
        else:
            assert number not in paths and not any(costs)
            paths[number] = path
    assert stream.read() == b"" and len(set(paths.values())) == len(paths)
    return Measurements(facts, modules[1:], leaves,
                        {name: sum(leaf.costs[name] for leaf in leaves) for name in metrics})
