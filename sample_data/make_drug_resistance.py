"""Write the synthetic drug resistance table beside this script, or into a given folder."""

import csv
import math
import random
import sys
from pathlib import Path

SEED = 11
ISOLATES = 400
FACTS = {
    "organism": {"E. coli": 55, "Klebsiella": 25, "Proteus": 15, "Enterobacter": 5},
    "ward": {"outpatient": 50, "general": 33, "intensive care": 17},
    "last_antibiotic": {"nothing": 45, "penicillin": 22, "cephalosporin": 15, "quinolone": 18},
    "catheter": {"no": 70, "yes": 30},
    "travel": {"home": 80, "abroad": 20},
}
# Each drug's log-odds of resistance, and what a fact or resistance to an earlier drug adds.
DRUGS = {
    "ampicillin": (
        -1.8,
        {"Klebsiella": 4.5, "Enterobacter": 4, "penicillin": 3, "cephalosporin": 2, "abroad": 1},
    ),
    "cefotaxime": (
        -5,
        {"ampicillin": 3, "cephalosporin": 3, "intensive care": 2, "abroad": 2, "Enterobacter": 2},
    ),
    "ciprofloxacin": (-3.2, {"cefotaxime": 2.5, "quinolone": 4, "abroad": 1.5, "yes": 1}),
    "gentamicin": (-4, {"cefotaxime": 3, "intensive care": 2.5, "Proteus": 1.5, "yes": 1}),
}
USUAL_DAYS_IN_HOSPITAL = {"outpatient": 0, "general": 5, "intensive care": 12}
UNTESTED_SHARE = 0.07


def isolate(rng: random.Random, number: int) -> dict[str, object]:
    facts = {
        name: rng.choices(list(shares), list(shares.values()))[0] for name, shares in FACTS.items()
    }
    days = round(USUAL_DAYS_IN_HOSPITAL[facts["ward"]] * rng.lognormvariate(0, 0.6))
    present, results = set(facts.values()), {}
    for drug, (base, effects) in DRUGS.items():
        odds = math.exp(base + days / 20 + sum(v for k, v in effects.items() if k in present))
        if rng.random() < odds / (1 + odds):
            present.add(drug)
        result = "resistant" if drug in present else "sensitive"
        results[drug] = "" if rng.random() < UNTESTED_SHARE else result
    return {"isolate_id": f"I{number:03}", **facts, "days_in_hospital": days, **results}


def main(folder: Path) -> None:
    rng = random.Random(SEED)
    isolates = [isolate(rng, number) for number in range(1, ISOLATES + 1)]
    with (folder / "drug_resistance.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(isolates[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(isolates)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
