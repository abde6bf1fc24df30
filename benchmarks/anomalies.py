"""Anomaly scores against Isolation Forest and CBLOF: ranking, speed and false alarms."""

from pathlib import Path

import numpy as np
from pyod.models.cblof import CBLOF
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

import kmeans_core
from benchmarks.datasets import KINDS, generate
from benchmarks.timing import measure, print_table
from kmeans_core.arrays import Floats

K, MOST_ROWS, SPLITS = 8, 10_000, 5
SPEED_CASES = [(2, 3), (2, 50), (16, 8), (16, 100), (128, 8)]  # columns, k
CONTAMINATIONS = (0.001, 0.01, 0.05)


def run(data: Path) -> None:
    kmeans_core.warm_up()
    print(f"ROC AUC, mean of {SPLITS} stratified 70/30 splits; standardised, k={K}.")
    found = {
        path.stem: np.mean([_areas(**np.load(path), seed=seed) for seed in range(SPLITS)], axis=0)
        for path in sorted((data / "anomaly").glob("*.npz"))
    }
    found["**Mean**"] = np.mean(list(found.values()), axis=0)
    print_table(
        ["Set", "Ours", "Plain distance", "Isolation Forest", "CBLOF"],
        ([name, *(f"{area:.3f}" for area in areas)] for name, areas in found.items()),
    )
    header = ["100,000 rows", "Score, ms", "Times a predict", "Times faster than Isolation Forest"]
    print_table([*header, "One row, µs"], (_speed(*case) for case in SPEED_CASES))
    print("Share of fresh rows flagged, after training on 20,000 x 8 from the same source.")
    header = ["Data", *(f"contamination={share}" for share in CONTAMINATIONS)]
    print_table(header, map(_false_alarms, KINDS))


def _areas(X: Floats, y: Floats, seed: int) -> list[float]:
    kept = np.random.default_rng(seed).permutation(len(X))[:MOST_ROWS]
    train, test, _, truth = train_test_split(
        X[kept], y[kept], test_size=0.3, stratify=y[kept], random_state=seed
    )
    scaler = StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    ours = kmeans_core.fit(train, K, seed=seed).model.score(test)
    forest = -IsolationForest(random_state=seed).fit(train).score_samples(test)
    cblof = CBLOF(K, random_state=seed).fit(train).decision_function(test)
    return [roc_auc_score(truth, scores) for scores in (ours.scores, ours.distances, forest, cblof)]


def _speed(columns: int, k: int) -> list[str]:
    rows = generate("uneven", 100_000, columns, k, "float64")
    model, forest = kmeans_core.fit(rows, k).model, IsolationForest(random_state=0).fit(rows)
    score, _ = measure(lambda: model.score(rows), repeats=50)
    predict, _ = measure(lambda: model.predict(rows), repeats=50)
    one, _ = measure(lambda: model.score(rows[:1]), repeats=200)
    peer, _ = measure(lambda: forest.score_samples(rows), repeats=2)
    figures = [f"{1e3 * score:.1f}", f"{score / predict:.2f}", f"{peer / score:.0f}"]
    return [f"{columns} columns, k={k}", *figures, f"{1e6 * one:.0f}"]


def _false_alarms(kind: str) -> list[str]:
    train, fresh = np.split(generate(kind, 220_000, 8, K, "float64"), [20_000])
    model = kmeans_core.fit(train, K).model
    flagged = (model.score(fresh, share).is_anomaly.mean() for share in CONTAMINATIONS)
    return [kind, *(f"{share:.2%}" for share in flagged)]
