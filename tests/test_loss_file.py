import numpy as np
import pytest

from credal_engine.core.errors import InputError
from credal_engine.credal.loss import Loss
from credal_engine.credal.loss_file import read_loss, write_loss


def read(tmp_path, text, classes):
    path = tmp_path / "costs.csv"
    path.write_text(text, encoding="utf-8")
    return read_loss(path, classes).matrix(classes).tolist()


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        (",no,yes\nno,0,2.5\nyes,1,0\n", ("no", "yes")),
        ("predicted,yes,no\nno,2.5,0\nyes,0,1", ("no", "yes")),
        ("\ufeff;no;yes\r\nyes;1;0\r\nno;0;2,5\r\n\r\n", ("no", "yes")),
        ('"no","yes"\n"no",0,2.5\n"yes",1,0\n', ("no", "yes")),
        ("\t No \tYES\nNo\t0\t2.5\nYes\t1\t0\n", ("no", "yes")),
        ("Costs of errors\n\n,no,yes\nno,0,2.5\nyes,1,0\n", ("no", "yes")),
        (",0,1\n0,0,2.5\n1,1,0\n", ("0", "1")),
        ("cost,1.0,0.0\n0.0,2.5,0\n1.0,0,1\n", ("0", "1")),
        (";0;1\n0;0;2,5\n1,0;1;0\n", ("0", "1")),
        (";no;yes\nno;0.0;2,5\nyes;1.0;0.0\n", ("no", "yes")),
        (",NA,None\nNA,0,2.5\nNone,1,0\n", ("NA", "None")),
    ],
)
def test_a_file_as_people_save_it(tmp_path, text, classes):
    assert read(tmp_path, text, classes) == [[0, 2.5], [1, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1\n1,0\n", "costs.csv: has no class labels; put them"),
        ("a,b\n0,1\n1,0\n", "no class labels in its first column"),
        ("a,0,1\nb,1,0\n", "no class labels in its first row"),
        (",a,b\na,0,1\n", "has 1 row and 2 columns of costs, but needs 2 of each"),
        (",a,b,c\na,0,1,1\nb,1,0,1\nc,1,1,0\n", "has 3 rows and 3 columns"),
        (",a,c\na,0,1\nb,1,0\n", 'costs.csv, line 1, column 3: "c" is not a class'),
        (",a,a\na,0,1\nb,1,0\n", 'line 1, column 3: the class "a" is repeated'),
        (",a,b\na,0,1\na,1,0\n", 'line 3: the class "a" is repeated'),
        (",a,b\na,0,high\nb,1,0\n", 'line 2, column "b": "high" is not a number'),
        (",a,b\na,x,y\nb,1,0\n", 'line 2, column "a": "x" is not a number'),
        (",a,b\na,0,1\nb,,0\n", 'line 3, column "a": the cost is empty'),
        (",a,b\na,0,1\nTotal,1,0\n", "Left out a row of totals: line 3"),
        (";a;b\na;0;1.000\nb;1;0\n", '"1.000" may have a decimal or a thousands mark'),
        (",a,b\na,0,inf\nb,1,0\n", '"inf" is not a number'),
    ],
)
def test_a_bad_file_names_the_place_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError) as caught:
        read(tmp_path, text, ("a", "b"))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "classes",
    [("0", "1"), ("0", "1", "2"), ("=1+1", "a, b", 'é "x"'), ("-1", "007", "1.5"), ("#1", "#2")],
)
def test_what_is_written_is_read_back_exactly(tmp_path, classes):
    costs = np.random.default_rng(0).normal(size=(len(classes),) * 2)
    for loss in (Loss.of(costs, classes), Loss.of(1 - np.eye(len(classes)), classes)):
        write_loss(loss, classes, tmp_path / "costs.csv")
        assert read_loss(tmp_path / "costs.csv", classes) == loss
