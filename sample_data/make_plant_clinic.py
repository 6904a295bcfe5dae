"""Write the two synthetic plant clinic tables beside this script, or into a given folder."""

import csv
import random
import sys
from pathlib import Path

SEED = 7
SHARES = {"overwatered": 42, "underwatered": 29, "low light": 17, "spider mites": 8, "root rot": 4}
# Each sign's levels, then their weights under each diagnosis in the order above.
SIGNS = {
    "leaves": (
        ("yellow", "brown tips", "pale", "speckled"),
        ((14, 3, 3, 1), (3, 14, 2, 1), (5, 1, 13, 1), (2, 3, 2, 13), (12, 6, 1, 1)),
    ),
    "soil": (
        ("dry", "moist", "soggy"),
        ((1, 7, 12), (16, 3, 1), (4, 13, 3), (10, 9, 1), (1, 3, 16)),
    ),
    "stem": (
        ("firm", "limp", "stretched", "mushy"),
        ((8, 9, 1, 2), (8, 11, 1, 0), (5, 2, 13, 0), (16, 3, 1, 0), (1, 5, 0, 14)),
    ),
    "window": (
        ("bright", "shaded", "far away"),
        ((6, 9, 5), (12, 6, 2), (1, 7, 12), (13, 5, 2), (4, 9, 7)),
    ),
    "pot_drains": (("yes", "no"), ((9, 11), (17, 3), (14, 6), (15, 5), (4, 16))),
}
USUAL_DAYS_BETWEEN_WATERINGS = (4, 14, 8, 9, 3)
USUAL_HUMIDITY = (52, 42, 48, 31, 60)
GAP_SHARE = 0.06


def visit(rng: random.Random, number: int) -> dict[str, object]:
    (cause,) = rng.choices(range(len(SHARES)), list(SHARES.values()))
    signs: dict[str, object] = {
        name: rng.choices(levels, weights[cause])[0] for name, (levels, weights) in SIGNS.items()
    }
    days = USUAL_DAYS_BETWEEN_WATERINGS[cause] * rng.lognormvariate(0, 0.45)
    signs["days_between_waterings"] = max(1, round(days))
    signs["humidity_percent"] = round(rng.gauss(USUAL_HUMIDITY[cause], 9))
    seen = {name: "" if rng.random() < GAP_SHARE else value for name, value in signs.items()}
    return {"visit_id": f"V{number:03}", **seen, "diagnosis": list(SHARES)[cause]}


def write(path: Path, visits: list[dict[str, object]], names: list[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, names, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(visits)


def main(folder: Path) -> None:
    rng = random.Random(SEED)
    visits = [visit(rng, number) for number in range(1, 221)]
    names = list(visits[0])
    write(folder / "plant_clinic.csv", visits[:200], names)
    write(folder / "plant_clinic_new.csv", visits[200:], names[:-1])
    write(folder / "plant_clinic_outcomes.csv", visits[204:][::-1], [names[0], names[-1]])


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
