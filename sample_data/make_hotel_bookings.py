"""Write the synthetic table of hotel bookings beside this script, or into a given folder."""

import csv
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

SEED, ROWS = 11, 500
SHARES = {"stayed": 58, "cancelled": 30, "no-show": 12}
# Each remark, and its weight under each outcome in the order above.
REMARKS = {
    "we are coming for a wedding": (8, 1, 0),
    "flights are booked and paid": (8, 0, 1),
    "could we have a cot for the baby": (6, 1, 0),
    "please reserve a table for dinner": (6, 1, 1),
    "a quiet room would be nice": (6, 4, 3),
    "is there a lift": (3, 3, 3),
    "we would like a view of the sea": (4, 4, 2),
    "our dates are not certain yet": (1, 8, 2),
    "can I get a refund if plans change": (1, 9, 1),
    "still waiting for a visa": (0, 5, 2),
    "I may arrive very late": (1, 1, 9),
    "will pay cash at the desk": (1, 1, 8),
}
OPENINGS = ("", "", "Hello, ", "Good morning, ", "Hi, ")
CLOSINGS = ("", "", " Thanks!", " Thank you.", " Kind regards.")
EXTRAS = {"Breakfast": (0.6, 0.4, 0.2), "Parking": (0.4, 0.15, 0.1), "Spa": (0.2, 0.25, 0.2)}
USUAL_DAYS_AHEAD = (18, 60, 5)


def booking(rng: random.Random, number: int) -> dict[str, object]:
    (outcome,) = rng.choices(range(len(SHARES)), list(SHARES.values()))
    weights = [each[outcome] for each in REMARKS.values()]
    remarks = dict.fromkeys(rng.choices(list(REMARKS), weights, k=rng.choice((1, 2, 2))))
    note = rng.choice(OPENINGS) + ", and ".join(remarks) + "." + rng.choice(CLOSINGS)
    arrival = datetime(2024, 3, 1) + timedelta(rng.randrange(600))
    ahead = timedelta(USUAL_DAYS_AHEAD[outcome] * rng.lognormvariate(0, 0.9))
    extras = [name for name, shares in EXTRAS.items() if rng.random() < shares[outcome]]
    return {
        "booking_id": f"B{number:03}",
        "note": note[0].upper() + note[1:],
        "booked": f"{arrival - ahead:%Y-%m-%d %H:%M}",
        "arrival": f"{arrival:%Y-%m-%d}",
        "extras": ", ".join(extras) or "None",
        "nights": rng.choice((1, 1, 2, 2, 3, 4, 7)),
        "outcome": list(SHARES)[outcome],
    }


def main(folder: Path) -> None:
    rng = random.Random(SEED)
    bookings = [booking(rng, number) for number in range(1, ROWS + 1)]
    with (folder / "hotel_bookings.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(bookings[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(bookings)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
