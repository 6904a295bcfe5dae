"""A synthetic table of customers, some of whom leave."""

import numpy as np
import pandas as pd


def churn_frame(rows=600, seed=0, first=0):
    random = np.random.default_rng(seed)
    contract = random.choice(["Monthly", "One year", "Two years"], rows, p=[0.5, 0.25, 0.25])
    tenure = random.integers(1, 72, rows)
    support = random.choice(["Yes", "No"], rows)
    log_odds = 2.5 * (contract == "Monthly") - tenure / 25 + 0.8 * (support == "No") - 1.2
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in first + random.permutation(rows)],
            "contract": contract,
            "tenure": tenure,
            "support": support,
            "region": random.choice(["North", "South", "East", "West"], rows),
            "charges": random.uniform(20, 110, rows).round(2),
            "churn": np.where(random.logistic(size=rows) < log_odds, "Yes", "No"),
        }
    )


def written(frame, path):
    frame.to_csv(path, index=False)
    return path


def planted_frame(rows=1500, seed=0):
    """Tenure settles the class, except for a toss of a coin with one contract in one region."""
    frame, random = churn_frame(rows, seed), np.random.default_rng(seed + 100)
    planted = (frame["contract"] == "One year") & (frame["region"] == "North")
    flipped = random.random(rows) < np.where(planted, 0.5, 0.04)
    return frame.assign(churn=np.where((frame["tenure"] < 30) ^ flipped, "Yes", "No"))
