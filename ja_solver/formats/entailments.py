"""A picture of which judgments of an agenda entail which, given others."""

from ja_solver.axioms import Inspection, entailment_graph
from ja_solver.errors import InputError, within_limit
from ja_solver.formats.files import FilePath
from ja_solver.formats.plots import new_figure, save_figure

MAX_ISSUES = 30


def draw_entailments(inspection: Inspection, path: FilePath) -> None:
    """Save the graph as PNG, SVG or PDF. Complements lie opposite, and a cycle has a colour of its own."""
    import networkx as nx

    agenda = inspection.agenda
    within_limit(len(agenda), MAX_ISSUES, "issues to draw")
    if inspection.nontrivial_mis is None:
        raise InputError("the graph needs every minimal inconsistent set, and those are not all known.")
    graph = entailment_graph(inspection.conflicts, len(agenda))
    if family := agenda.family if inspection.nontrivial_mis != len(inspection.conflicts) else None:
        raise InputError(f"{family.elements} elements have too many minimal inconsistent sets to draw. Try 7 or fewer.")
    figure = new_figure(figsize=(side := 5 + len(agenda) / 3, side))
    axes, places = figure.subplots(), nx.circular_layout(graph)
    cycles = (part for part in nx.strongly_connected_components(graph) if len(part) > 1)
    colours = {literal: f"C{number}" for number, part in enumerate(cycles) for literal in part}
    boxes = {}
    for literal, place in places.items():
        style = {"boxstyle": "round", "facecolor": "white", "edgecolor": colours.get(literal, "grey"), "linewidth": 2}
        boxes[literal] = axes.text(*place, agenda.spell(literal), ha="center", va="center", bbox=style).get_bbox_patch()
    for start, end in graph.edges:
        arrow = {"arrowstyle": "-|>", "color": "0.35", "patchA": boxes[start], "patchB": boxes[end]}
        axes.annotate("", places[end], places[start], arrowprops=arrow | {"connectionstyle": "arc3,rad=0.08"}, zorder=4)
    axes.set(xlim=(-1.3, 1.3), ylim=(-1.15, 1.15), title="Conditional entailments")
    axes.set_axis_off()
    save_figure(figure, path)
