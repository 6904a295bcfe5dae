import pytest

from tests.steps.loans import loans


def rare(frame):
    return frame.assign(status=frame.status.mask(frame.index < 4, "-odd"))


@pytest.mark.parametrize(
    ("kind", "change", "flags", "classes"),
    [
        ("small-class", rare, (), 3),
        ("small-class", rare, ("--class-order", "late,lost,paid,-odd"), 3),
        ("continuous-target", lambda frame: frame.assign(status=frame.debt), (), 3),
    ],
)
def test_the_remedy_ends_its_finding(credal, tmp_path, kind, change, flags, classes):
    change(loans()).drop(columns="debt").to_csv(tmp_path / "a.csv", index=False)
    describe = ("describe", "a.csv", "--target", "status", "--json", *flags)
    (finding,) = credal(*describe).json["findings"]
    after = credal(*describe, *finding["remedy"]["flags"]).json
    assert finding["kind"] == kind and not after["findings"] and len(after["classes"]) == classes
    assert not flags or [*after["classes"]] == ["late", "lost", "paid or -odd"]
