"""Small synthetic tables with texts and dates."""

import numpy as np
import pandas as pd

from credal_engine import Settings, prepare, train
from credal_engine.data.table import table_from_frame

GOOD, BAD = ["lovely", "spotless", "friendly", "quiet"], ["filthy", "rude", "broken", "noisy"]
PLAIN = ["the", "room", "was", "and", "staff", "bed", "very", "hotel", "our", "stay"]


def reviews(size=200, seed=0, good=GOOD, bad=BAD, plain=PLAIN, space=" "):
    """Each text has one telling word, which now and then misleads."""
    random = np.random.default_rng(seed)
    happy = random.random(size) < 0.7
    telling = (random.choice(good if h else bad) for h in happy ^ (random.random(size) < 0.06))
    texts = [space.join(random.permutation([word, *random.choice(plain, 6)])) for word in telling]
    return pd.DataFrame({"review": texts, "mood": np.where(happy, "happy", "cross")})


def bookings(size=300, seed=0):
    """Those made over 30 days ahead are cancelled."""
    random = np.random.default_rng(seed)
    arrival = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(700, size=size), "D")
    ahead = random.integers(1, 60, size)
    booked = arrival - pd.to_timedelta(ahead, "D")
    outcome = np.where(ahead > 30, "cancelled", "stayed")
    return pd.DataFrame({"booked": booked, "arrival": arrival, "outcome": outcome})


def dataset_of(frame, **edits):
    return prepare(table_from_frame(frame), [frame.columns[-1]], edits)


def trained(frame, **settings):
    return train(dataset_of(frame), Settings(**settings))


def forecast_of(predictor, frame):
    return predictor.predict(table_from_frame(frame)).forecasts[0]


def accuracy(predictor, frame):
    forecast = forecast_of(predictor, frame)
    return np.mean(forecast.probabilities.argmax(axis=1) == forecast.truth)
