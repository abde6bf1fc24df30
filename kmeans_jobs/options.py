"""The options of a job and of a scoring call. Those that concern reading a file are inherited."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, FiniteFloat, ValidationInfo, field_validator

from kmeans_jobs.layout import Layout, ReadingOptions, TrainingOptions


def _whole_as_int(value: object) -> object:
    """JSON has one type of number, and some languages write 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _one_column_as_rows(value: object) -> object:
    if isinstance(value, list) and not any(isinstance(item, list) for item in value):
        return [[item] for item in value]
    return value


WHOLE = BeforeValidator(_whole_as_int)
Count = Annotated[int, Field(ge=1, le=2**31 - 1), WHOLE]
Seed = Annotated[int, Field(ge=0, le=2**53), WHOLE]
Seconds = Annotated[FiniteFloat, Field(gt=0)]
Share = Annotated[FiniteFloat, Field(ge=0, le=0.5)]
Centroids = Annotated[
    list[list[FiniteFloat]],
    Field(min_length=1),
    BeforeValidator(_one_column_as_rows, json_schema_input_type=list[list[float]] | list[float]),
]


class JobOptions(TrainingOptions):
    k: Count | None = Field(None, description="Number of clusters. Without it, the job sweeps.")
    k_min: Count | None = Field(None, description="First k of the sweep. Default 1.")
    k_max: Count | None = Field(None, description="Last k of the sweep. Default: from the data.")
    restarts: Count | None = Field(None, description="Seeded starts. Default: from the data.")
    seed: Seed = Field(0, description="The same seed gives the same answer.")
    init: Centroids | None = Field(None, description="Starting centroids for one plain Lloyd run.")
    max_iter: Count = Field(300, description="Most Lloyd iterations in a run.")
    tol: FiniteFloat = Field(1e-4, ge=0, description="Relative; 0 runs until no label changes.")
    metric: Literal["euclidean", "cosine"] = Field(
        "euclidean", description="`cosine` clusters directions."
    )
    scale: Literal["none", "standard"] = Field(
        "none", description="`standard` gives every column the same weight, whatever its units."
    )
    contamination: Share = Field(0.01, description="Share of rows above the anomaly threshold.")
    timeout: Seconds | None = Field(None, description="Seconds that the job may run.")
    ttl: Seconds | None = Field(None, description="Seconds that its results are kept.")

    @field_validator("k_min", "k_max", "init")
    @classmethod
    def _fit_or_sweep(cls, value: Any, info: ValidationInfo) -> Any:
        """Each is held against the fields before it, so that the error points at an option."""
        rivals = ("k_min", "k_max") if info.field_name == "init" else ("k",)
        if value and any(map(info.data.get, rivals)):
            raise ValueError("give k or init for one fit, or k_min and k_max for a sweep, not both")
        if info.field_name == "k_max" and value and value < (k_min := info.data.get("k_min") or 1):
            raise ValueError(f"{value} is below k_min, {k_min}")
        return value

    @property
    def fixed_k(self) -> int | None:
        """The k of a single fit, or None for a sweep."""
        return self.k or (len(self.init) if self.init else None)

    def for_core(self, layout: Layout) -> dict[str, Any]:
        """The keywords that `check`, `fit` and `sweep` share."""
        names = ("restarts", "seed", "max_iter", "tol", "metric", "scale", "contamination")
        keywords = {name: getattr(self, name) for name in names}
        if self.init:
            keywords["init"] = self.init
        return {**keywords, "missing": layout.missing, "unscaled": layout.unscaled}


class PredictOptions(ReadingOptions):
    """Predicting has no options beyond how to read the rows."""


class AnomalyOptions(ReadingOptions):
    contamination: Share | None = Field(
        None, description="Flag rows that score above all but this share of the training rows."
    )
    max_distance: Annotated[FiniteFloat, Field(ge=0)] | None = Field(
        None, description="Flag rows further than this from their centroid instead."
    )
    explain: Annotated[int, Field(ge=0, le=100), WHOLE] = Field(
        0, description="Name this many contributing columns a row."
    )
