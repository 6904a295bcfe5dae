"""Saying how common some classes are where the model will be used."""

from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from credal_engine.data.text import quoted
from credal_gui.state.analysis import Analysis, in_form_words
from credal_gui.widgets.controls import dialog_buttons, push_button
from credal_gui.widgets.layout import hbox, holder, scrolling, vbox
from credal_gui.widgets.number_field import typed_number
from credal_gui.widgets.text import plain_label

_GUIDE = (
    "How common is a class where the model will be used? Fill in those that you know, and the "
    "others share the rest. If you are unsure, give a range: more rows then stay undecided."
)


class PrevalenceDialog(QDialog):
    """Each class has a share in per cent, and an optional upper end. It opens on the rarest."""

    def __init__(self, analysis: Analysis, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Prevalence")
        self._analysis, classes = analysis, analysis.targets[0].levels
        self.fields = {
            c: (_field(f"Share of {c}"), _field(f"Highest share of {c}", "optional"))
            for c in classes
        }
        shares, grid = _training_shares(analysis), QGridLayout()
        for row, (label, (low, high)) in enumerate(self.fields.items()):
            trained = f"{shares[label]:.1%} in training" if shares else ""
            name, to, sign = (
                plain_label(text) for text in (quoted(label, 30)[1:-1], "% up to", "%")
            )
            for column, cell in enumerate(
                (name, low, to, high, sign, plain_label(trained, "muted"))
            ):
                grid.addWidget(cell, row, column)
        grid.setRowStretch(len(classes), 1)
        grid.setColumnStretch(0, 1)
        rarest = min(classes, key=lambda label: shares.get(label, 0))
        if prevalence := analysis.settings["prevalence"]:
            for place, (_, *ends) in zip(
                prevalence.places(classes), prevalence.stated, strict=True
            ):
                rarest = classes[place]
                for field, end in zip(self.fields[rarest], sorted(set(ends)), strict=False):
                    field.setText(f"{100 * end:.10g}")
        self.message = plain_label(role="error", wrap=True)
        buttons, self.ok_button = dialog_buttons(self)
        self.reset_button = push_button("As in training", self._reset)
        lines, bottom = scrolling(holder(grid)), hbox(self.reset_button, (buttons, 1))
        vbox(plain_label(_GUIDE, "muted", wrap=True), (lines, 1), self.message, bottom, on=self)
        self.resize(560, min(grid.sizeHint().height() + 150, 600))
        self.fields[rarest][0].setFocus()
        self.fields[rarest][0].selectAll()

    def accept(self) -> None:
        stated = {
            label: [round(typed_number(text) / 100, 12) for text in (low or "0", high or low)]
            for label, fields in self.fields.items()
            for low, high in [[each.text().strip("% ") for each in fields]]
            if low or high
        }
        if refusal := self._analysis.refusal("prevalence", stated):
            self.message.setText(f"{in_form_words(refusal)}.")
        else:
            self._analysis.change(prevalence=stated)
            super().accept()

    def _reset(self) -> None:
        self._analysis.change(prevalence=None)
        super().accept()


def _field(name: str, hint: str = "") -> QLineEdit:
    field = QLineEdit(placeholderText=hint)
    field.setAccessibleName(name)
    field.setFixedWidth(76)
    return field


def _training_shares(analysis: Analysis) -> dict[str, float]:
    if analysis.dataset is not None:
        shares = analysis.dataset.rows_with_labels().class_shares
    elif analysis.results and (known := analysis.results.predictor.models[0].shares) is not None:
        shares = known
    else:
        return {}
    return dict(zip(analysis.targets[0].levels, shares, strict=True))
