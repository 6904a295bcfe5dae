"""The rule by which a tree answered the row."""

from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.widgets.text import plain_label

RULE_MEANING = (
    "The answers that take this row to a leaf of the tree. The range comes from the training "
    "rows in that leaf: the fewer they are, the wider it is. Where a value is missing, the row "
    "follows every branch, in proportion to the training rows that did."
)


class TreeRuleSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self.add_title("Rule", RULE_MEANING)
        self.rule = plain_label(wrap=True, selectable=True)
        self.body.addWidget(self.rule)

    def applies(self, subject: Subject) -> bool:
        return subject.explanation.rule_text is not None

    def present(self, subject: Subject) -> None:
        self.rule.setText(subject.explanation.rule_text or "")
