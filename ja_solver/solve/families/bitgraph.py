"""Dense graphs with a Python integer for each vertex's neighbours: fast, with no library to load."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ja_solver.solve.rows import Longs, Point


def bitsets(matrix: Point) -> list[int]:
    """Each row of a boolean matrix as an integer whose bit j is column j."""
    packed = np.packbits(np.ascontiguousarray(matrix), axis=1, bitorder="little")
    data, width = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[row * width : (row + 1) * width], "little") for row in range(len(matrix))]


def to_matrix(sets: Sequence[int], columns: int) -> Point:
    """The inverse of `bitsets`."""
    width = -(-columns // 8)
    packed = np.frombuffer(b"".join(bits.to_bytes(width, "little") for bits in sets), np.uint8)
    return np.unpackbits(packed.reshape(len(sets), width), axis=1, count=columns, bitorder="little").view(bool)


def members(bits: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def strong_components(arcs: Point) -> list[list[int]]:
    """The strongly connected components, every arc between them pointing forward (Kosaraju's algorithm)."""
    successors, predecessors = bitsets(arcs), bitsets(arcs.T)
    everything = (1 << len(arcs)) - 1
    unseen, finished = everything, []
    path: list[int] = []
    while unseen or path:
        if options := (successors[path[-1]] & unseen if path else unseen):
            path.append(options.bit_length() - 1)
            unseen ^= 1 << path[-1]
        else:
            finished.append(path.pop())
    unseen, components = everything, []
    for root in reversed(finished):
        if unseen >> root & 1:
            unseen ^= 1 << root
            component = [root]
            for vertex in component:
                if reached := predecessors[vertex] & unseen:
                    unseen ^= reached
                    component += members(reached)
            components.append(sorted(component))
    return components


def component_numbers(arcs: Point) -> Longs:
    """For each vertex, the position of its component in `strong_components`."""
    components, numbers = strong_components(arcs), np.empty(len(arcs), np.int64)
    numbers[list(chain.from_iterable(components))] = np.repeat(range(len(components)), list(map(len, components)))
    return numbers


def shortest_path(successors: Sequence[int], source: int, target: int) -> list[int]:
    """The vertices of a shortest path that has an arc, both ends included. It must exist."""
    parents, queue, seen = {}, [source], 1 << source
    for vertex in queue:
        if successors[vertex] >> target & 1:
            break
        for reached in members(successors[vertex] & ~seen):
            parents[reached] = vertex
            queue.append(reached)
        seen |= successors[vertex]
    path = [target, vertex]
    while path[-1] != source:
        path.append(parents[path[-1]])
    return path[::-1]
