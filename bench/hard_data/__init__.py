"""Simulated data for the programs of bench/hard. Each has a function of its own name."""

Data = dict[str, object]


def from_one(indices: list[int]) -> list[int]:
    return [index + 1 for index in indices]
