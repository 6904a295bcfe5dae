"""What the tab says about a graph, in plain words."""

from credal_engine.families.network.network_data import NetworkData, graph_settings
from credal_engine.families.network.node_table import table_estimator
from credal_engine.graphs.dag import Arc, Dag
from credal_engine.settings.catalog import CATALOG
from credal_engine.settings.summary import value_text
from credal_engine.settings.values import Settings
from credal_engine.tables.text import counted
from credal_gui.panels.network.drawing import Drawing, Item

DRAG_HINT = "Drag a node onto another to add an arc, or onto empty space to move it."
AIM_HINT = "Choose the arc's other end with the arrow keys and press Enter. Esc cancels."
WORKING = "Working out the graph…"
STOPPED = "The graph for these settings has not been worked out. Choose Learn to try again."
READ_ONLY = "The graph of the opened model. Open its training data to edit it or see its tables."
BLANKET = (
    "The Markov blanket of the class is its parents, its children and their other parents: "
    "the only columns that its prediction depends on."
)
OPTIMISTIC = (
    "This graph was learned on all rows and is now fixed, so out-of-fold figures are optimistic. "
    "Learn again to relearn it inside each fold."
)


def arrow(arc: Arc) -> str:
    return " → ".join(arc)


def kind_of(drawing: Drawing) -> tuple[str, str]:
    """The badge, and what it means."""
    if drawing.only_targets:
        return "Among targets", "Each target's own model sees the features and its parents here."
    target, *others = drawing.targets
    if others:
        return "Generative", "One network, in which no feature is a target's parent."
    match bool(drawing.counted.parents(target)), bool(drawing.counted.children(target)):
        case False, True:
            return "Generative", "The class has no parents: the graph models features given it."
        case True, False:
            return "Discriminative", "The class has no children: it is read off its parents."
        case True, True:
            return "Mixed", "The class has both parents and children."
    return "Class unlinked", "No feature bears on the class, so every row gets the same answer."


def factor(drawing: Drawing, node: str) -> str:
    parents = ", ".join([*drawing.counted.parents(node), *["features"] * drawing.only_targets])
    return f"P({node} | {parents})" if parents else f"P({node})"


def origin(settings: Settings) -> str:
    main, *others = graph_settings(settings)
    lines = [_origin(main, settings[main])]
    if not isinstance(settings[main], Dag):
        lines += [f"{CATALOG[name].label}: {_origin(name, settings[name])}" for name in others]
    return "\n".join(lines)


def _origin(name: str, value: Dag | str) -> str:
    if isinstance(value, Dag):
        return "Drawn or imported; the same in every fold."
    if value in ("naive", "independent"):
        return f"{choice_label(name, value)}; the same in every fold."
    return f"{choice_label(name, value)}, as learned on all rows. Each fold learns its own."


def choice_label(setting: str, value: str) -> str:
    return value_text(CATALOG[setting], value)


def legend(drawing: Drawing) -> str:
    """How to read the marks that this drawing has."""
    dimmed = not drawing.relevant.union(drawing.dropped).issuperset(drawing.dag.nodes)
    blue = "the targets and their" if len(drawing.targets) > 1 else "the class and its"
    marks = (
        (drawing.only_targets, "An arc lets a target's model see another target."),
        (drawing.targets and not drawing.only_targets, f"Blue nodes are {blue} Markov blanket."),
        (dimmed, "Grey nodes have no effect on predictions."),
        (drawing.weights, "A node's number is its weight: 1 counts in full, 0 not at all."),
        (drawing.strengths, "A wider arc is a stronger link."),
        (drawing.dropped, "Unused nodes are constant, or have no useful cut."),
        (drawing.outgrown, "! marks a table that outgrows the data."),
        (drawing.required, "✓ marks an arc that Search must keep."),
        (drawing.forbidden, "× marks an arc that Search must avoid."),
    )
    return "\n".join(text for present, text in marks if present)


def role_of(drawing: Drawing, node: str) -> str:
    if drawing.only_targets:
        return "A target. Its table counts the targets alone; its model also sees the features."
    if node in drawing.weights:
        return _weight_text(drawing, node)
    if node in drawing.targets:
        return "A target to predict." if len(drawing.targets) > 1 else "The class to predict."
    if node in drawing.dropped:
        return "Constant, or no cut of it helps: the model leaves it and its arcs out."
    if not drawing.targets:
        return ""
    if node in drawing.relevant:
        return "In the Markov blanket: it bears on the class."
    return "Outside the Markov blanket: it has no effect."


def _weight_text(drawing: Drawing, node: str) -> str:
    weight = drawing.weights[node]
    if node in drawing.targets:
        return f"The class to predict. Its frequencies count with the weight {weight:.2f}."
    if weight > 0:
        return f"It bears on the class with the weight {weight:.2f}, where 1 counts in full."
    if node in drawing.relevant:
        return "Its own weight is 0. It bears on the class through the nodes that it points to."
    return "Its weight is 0: it adds nothing to the other columns, and has no effect."


def describe_item(drawing: Drawing, item: Item) -> str:
    if isinstance(item, str):
        large = "Its table has more cells than the data have rows." * (item in drawing.outgrown)
        return "\n".join(filter(None, (item, role_of(drawing, item), large)))
    lines = [arrow(item)]
    if item in drawing.strengths:
        lines.append(
            f"Strength {drawing.strengths[item]:.3f} nats: what the parent tells of the child "
            "beyond its other parents (conditional mutual information)."
        )
    if item in drawing.required | drawing.forbidden:
        lines.append(f"Search must {'keep' if item in drawing.required else 'avoid'} this arc.")
    if item not in drawing.real_arcs:
        lines.append("It is not in the present graph.")
    elif item not in drawing.relevant:
        lines.append("It has no effect on predictions.")
    return "\n".join(lines)


def table_size(data: NetworkData, dag: Dag, node: str) -> str:
    cells = data.cells(dag, node)
    size = counted(cells, "cell") if cells < 10**12 else "over a trillion cells"
    return f"{size} for {counted(data.rows, 'row')}"


def table_kind(settings: Settings) -> str:
    """Which estimates and intervals a node's table shows."""
    estimator, caution = table_estimator(settings)
    prior = estimator.prior
    estimate = "plain frequencies" if prior == "haldane" else f"{prior.title()} prior"
    return f"Estimates: {estimate}. {estimator.interval_text(caution)}"
