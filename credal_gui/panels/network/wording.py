"""What the tab says about a graph, in plain words."""

from credal_engine.analysis.explaining.model_graph import graph_settings
from credal_engine.models.graphs.dag import Arc, Dag
from credal_engine.models.graphs.drawing import Drawing, Item
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.summary import value_text
from credal_engine.models.settings.values import Settings

DRAG_HINT = (
    "Click a box or an arc (an arrow) to see what was learned. Drag a box onto another to add an "
    "arc, or onto empty space to move it."
)
EMPTY = "The graph has no arcs. Drag a box onto another to add one, or choose Learn."
AIM_HINT = "Choose the arc's other end with the arrow keys and press Enter. Esc cancels."
WORKING = "Working out the graph…"
STOPPED = "The graph for these settings has not been worked out. Choose Learn to try again."
FIXED = "This model learns its own graph, which cannot be edited."
READ_ONLY = "The graph of the opened model. Open its training data to edit it."
BLANKET = (
    "A prediction uses only the columns that an arc joins to the class, and others that point to "
    "a column that the class points to. These are also called its Markov blanket."
)
OPTIMISTIC = (
    "You edited a graph that was learned on all rows, the tested ones too, so the figures may be "
    "optimistic. Choose Learn again for a fair test."
)


def arrow(arc: Arc) -> str:
    return " → ".join(arc)


def kind_of(drawing: Drawing) -> tuple[str, str]:
    """Give the badge that names the graph's shape, and what it means."""
    if drawing.only_targets:
        return (
            "Among targets",
            "A target's model sees the other columns, and targets that point to it.",
        )
    target, *others = drawing.targets
    if others:
        return "Targets → columns", "One network, in which no other column points to a target."
    match bool(drawing.used.parents(target)), bool(drawing.used.children(target)):
        case False, True:
            return "Class → columns", "Arcs point from the class to the columns (generative)."
        case True, False:
            return "Columns → class", "Arcs point from the columns to the class (discriminative)."
        case True, True:
            return "Both ways", "Some arcs point to the class, and some away from it."
    return "Class unlinked", "No column is joined to the class, so every row gets the same answer."


def origin(settings: Settings, drawing: Drawing) -> str:
    if not drawing.dag.arcs:
        return "No column is linked to another."
    if not graph_settings(settings):
        return "As the model learned it on all rows."
    main, *others = graph_settings(settings)
    lines = [_origin(main, settings[main])]
    if not isinstance(settings[main], Dag):
        lines += [f"{CATALOG[name].label}: {_origin(name, settings[name])}" for name in others]
    return "\n".join(lines)


def _origin(name: str, value: Dag | str) -> str:
    if isinstance(value, Dag):
        return "Drawn or imported. Every test uses it as it is."
    if value in ("naive", "independent"):
        return f"{choice_label(name, value)}. Every test uses it as it is."
    return f"{choice_label(name, value)}, as learned on all rows. Each test learns its own."


def choice_label(setting: str, value: str) -> str:
    return value_text(CATALOG[setting], value)


def legend(drawing: Drawing) -> str:
    """Say how to read the marks that this drawing has."""
    dimmed = not drawing.relevant.union(drawing.unused).issuperset(drawing.dag.nodes)
    blue = "the targets" if len(drawing.targets) > 1 else "the class"
    marks = (
        (drawing.only_targets, "An arc lets a target's model see another target."),
        (drawing.targets and not drawing.only_targets, f"Blue: {blue} and the columns in use."),
        (drawing.targets and not drawing.only_targets, drawing.arc_meaning),
        (dimmed, "Grey columns have no effect on predictions."),
        (drawing.weights, "A number is a weight: 1 counts in full, 0 not at all."),
        (drawing.strengths.keys() & drawing.real_arcs, "A wider arc is a stronger link."),
        (drawing.strengths.keys() & drawing.dag.nodes, "A longer bar is a stronger column."),
        (drawing.unused, "Unused columns never vary, or tell nothing."),
        (drawing.outgrown, "! marks too many combinations to count well."),
        (drawing.required, "✓ marks an arc that Search must keep."),
        (drawing.forbidden, "× marks an arc that Search must avoid."),
    )
    return "\n".join(text for present, text in marks if present)


def role_of(drawing: Drawing, node: str) -> str:
    if drawing.only_targets:
        return "A target. Its model sees the features, and the targets that point to it."
    if node in drawing.weights:
        return _weight_text(drawing, node)
    if node in drawing.targets:
        return "A target to predict." if len(drawing.targets) > 1 else "The class to predict."
    if node in drawing.unused:
        return "It never varies, or tells nothing: the model leaves it and its arcs out."
    if node in drawing.relevant:
        return "The prediction uses this column."
    return "It is too far from the class to affect the prediction."


def _weight_text(drawing: Drawing, node: str) -> str:
    weight = drawing.weights[node]
    if node in drawing.targets:
        return (
            f"The class to predict. How common each class is counts with the weight {weight:.2f}."
        )
    if weight > 0:
        return f"It counts with the weight {weight:.2f}, where 1 counts in full."
    if node in drawing.relevant:
        return "Its own weight is 0. It matters through the columns that it points to."
    return "Its weight is 0: it adds nothing to the other columns, and has no effect."


def describe_item(drawing: Drawing, item: Item) -> str:
    lines = [item, role_of(drawing, item)] if isinstance(item, str) else [arrow(item)]
    if (strength := drawing.strengths.get(item)) is not None:
        lines.append(f"Strength {strength:.3f}: {drawing.strength_meaning}. 0 is nothing.")
    if isinstance(item, str):
        large = ["It has more combinations than there are rows."] * (item in drawing.outgrown)
        return "\n".join([*lines, *large])
    if item in drawing.required | drawing.forbidden:
        lines.append(f"Search must {'keep' if item in drawing.required else 'avoid'} this arc.")
    if item not in drawing.real_arcs:
        lines.append("It is not in the present graph.")
    elif item not in drawing.relevant:
        lines.append("It has no effect on predictions.")
    return "\n".join(lines)
