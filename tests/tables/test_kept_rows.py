"""Rows of data that look like clutter stay, or else a note names them."""

import pytest

from credal_engine.credal.loss_file import read_loss
from credal_engine.data.io.reading import read_chunks

TOP, BODY = "kind,width,depth\n", "Partial,1.5,20\nNone,2.5,30\nPartial,3.5,40\n"


def test_a_loss_file_may_end_in_a_class_called_total(saved):
    classes = ["Partial", "Total"]
    loss = read_loss(saved(",Partial,Total\nPartial,0,5\nTotal,1,0\n"), classes)
    assert loss.matrix(classes).tolist() == [[0, 5], [1, 0]]


@pytest.mark.parametrize(
    ("text", "rows", "note"),
    [
        (TOP + BODY + "Total,2.0,25\n", 4, "Kept a row that is named like totals"),
        (TOP + BODY + "Total,7.5,90\n", 3, "Left out a row of totals: line 5."),
        (TOP + BODY + "Total,,30\n", 3, "Left out a row of totals: line 5."),
        (TOP + "Total,1,1\n" + BODY + "Total,7.5,90\n", 5, ""),
        (TOP + BODY + "Total,7.5,90\n" + BODY, 6, "summing up other rows: line 5."),
        (TOP + BODY + "Total,7.5,80\n" + BODY, 7, ""),
        ("width,kind\n1,Partial\n2,None\n3,Total\n", 3, ""),
        (TOP + ",mm,cm\n" + BODY, 3, 'seems to hold units: "mm cm"'),
        (TOP + "None,unknown,unknown\n" + BODY, 4, ""),
    ],
)
def test_no_row_goes_without_a_note(table_of, saved, text, rows, note):
    table = table_of(text)
    assert len(table) == rows
    assert note in table.notes[0] if note else not table.notes
    chunks = list(read_chunks(saved(text), chunk_rows=2))
    assert (sum(map(len, chunks)), chunks[-1].notes) == (rows, table.notes)
