from pathlib import Path

import pytest


@pytest.mark.parametrize("declared", ["a,b", "b,a"])
def test_a_tie_goes_to_the_first_label_whatever_the_order_of_classes(credal, declared):
    header = f"@relation r\n@attribute x {{p,q}}\n@attribute y {{{declared}}}\n@attribute z {{u,v}}"
    Path("t.arff").write_text(header + "\n@data\n" + "p,a,u\np,b,u\nq,a,v\nq,b,v\n" * 3)
    credal("train", "t.arff", "--target", "y", "--target", "z", "-o", "m.credal")
    export = credal("predict", "m.credal", "t.arff", "--abstain", "never").frame
    assert set(export["y:best_guess"]) == {"a"}
