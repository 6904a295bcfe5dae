"""The tab of each family that has one of its own."""

from dataclasses import dataclass

from credal_engine.models.families.auto.family import FAMILY as AUTO
from credal_engine.models.families.forest.family import FAMILY as FOREST
from credal_engine.models.families.neural.family import FAMILY as NEURAL
from credal_engine.models.families.tree.family import FAMILY as TREE
from credal_gui.panels.families.auto import AutoView
from credal_gui.panels.families.forest import ForestView
from credal_gui.panels.families.neural import NeuralView
from credal_gui.panels.families.tree import TreeView


@dataclass(frozen=True)
class FamilyView:
    title: str
    contents: str
    view: type[TreeView | ForestView | NeuralView | AutoView]


VIEWS = {
    TREE: FamilyView("Tree", "the tree, with the selected row's path and rule", TreeView),
    FOREST: FamilyView("Forest", "the features that the trees use, and how they vote", ForestView),
    NEURAL: FamilyView("Neural network", "whether the sampled networks can be trusted", NeuralView),
    AUTO: FamilyView("Blend", "the models in the blend, and the weight of each", AutoView),
}
