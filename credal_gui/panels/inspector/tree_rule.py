"""The rule by which a tree answered the row."""

from PySide6.QtCore import Qt

from credal_engine.models.tree.model import TreeBeliefs
from credal_engine.models.tree.rules import row_text
from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.widgets.text import plain_label

RULE_MEANING = (
    "The answers that take this row to a leaf of the tree. The range comes from the training "
    "rows in that leaf, allowing for s more of any class. Where a value is missing, the row "
    "follows every branch, in proportion to the training rows that did."
)


class TreeRuleSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self.add_title("Rule", RULE_MEANING)
        self.rule = plain_label(wrap=True)
        self.rule.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.body.addWidget(self.rule)

    def applies(self, subject: Subject) -> bool:
        return isinstance(subject.explanation.part.beliefs, TreeBeliefs)

    def present(self, subject: Subject) -> None:
        row = subject.explanation
        beliefs = row.part.beliefs
        assert isinstance(beliefs, TreeBeliefs)
        leaves = beliefs.model.leaves(beliefs.rows, row.place)
        self.rule.setText(row_text(beliefs.model, leaves, row.settings["s"], most=2))
