"""Data frames, mappings and paths as the library's input."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd

from ._library import Arguments, ffi, fields_of


class PolarsFrame(Protocol):
    def get_columns(self) -> Sequence[Any]: ...


Source: TypeAlias = (
    pd.DataFrame | PolarsFrame | Mapping[str, Any] | str | os.PathLike[str]
)
Data: TypeAlias = Source | list[Source] | None

MISSING_CODE = np.iinfo(np.int32).min
LARGEST_EXACT_INT = 2**53
READING_OPTIONS = fields_of("BmodInput").keys() - {"sources", "n_sources", "paths"}


def _is_polars(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "polars"


def _from_polars(column: Any) -> Any:
    """Polars's own conversion would need pyarrow. Only its Enum has an order of levels."""
    if type(column.dtype).__name__ == "Enum":
        return pd.Categorical(
            column.to_list(), column.dtype.categories.to_list(), ordered=True
        )
    return column.to_numpy() if column.dtype.is_numeric() else column.to_list()


def _cells(arguments: Arguments, column: "pd.Series[Any]") -> dict[str, Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy(np.int32)
        return {
            "ints": arguments.view(
                "int32_t[]",
                np.where(codes < 0, MISSING_CODE, codes + 1).astype(np.int32),
            ),
            "levels": list(column.cat.categories),
            "n_levels": len(column.cat.categories),
            "is_ordered": bool(column.cat.ordered),
        }
    if column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype.kind in "biuf":
        numbers = column.to_numpy(np.float64, na_value=np.nan)
        # Longer whole numbers are identifiers, which must not be rounded into each other.
        if column.dtype.kind == "f" or not (np.abs(numbers) >= LARGEST_EXACT_INT).any():
            return {"reals": numbers}
    if column.dtype == object:
        column = column.map(str, na_action="ignore")
    positions, distinct = pd.factorize(column)
    pointers = arguments.texts(distinct)
    # The position of a missing value is -1, where the list ends with NULL.
    addresses = np.frombuffer(ffi.buffer(pointers), np.uintp)[positions]
    return {"texts": arguments.view("char *[]", addresses)}


def _array(arguments: Arguments, value: Any) -> dict[str, Any]:
    if _is_polars(value) and len(value.shape) == 1:
        value = _from_polars(value)
    if isinstance(value, pd.Series | pd.Categorical):
        shape, flat = value.shape, pd.Series(value)
    else:
        whole = np.asarray(value)
        shape, flat = whole.shape, pd.Series(whole.ravel())
        if np.ma.isMaskedArray(value):
            flat = flat.mask(np.ma.getmaskarray(value).ravel())
    sizes = arguments.new("int64_t[]", list(shape))
    return {**_cells(arguments, flat), "rank": len(shape), "sizes": sizes}


def _fields(
    arguments: Arguments, named: Iterable[tuple[object, dict[str, Any]]]
) -> dict[str, Any]:
    entries = list(named)
    values = arguments.new("BmodValues[]", len(entries))
    for slot, (name, cells) in zip(values, entries, strict=True):
        arguments.fill(slot, {"name": str(name), **cells})
    return {"values": values, "n_values": len(entries)}


def _source(arguments: Arguments, source: Any) -> dict[str, Any]:
    if isinstance(source, Mapping):
        return _fields(
            arguments,
            ((name, _array(arguments, value)) for name, value in source.items()),
        )
    if _is_polars(source) and hasattr(source, "get_columns"):
        source = pd.DataFrame(
            {column.name: _from_polars(column) for column in source.get_columns()}
        )
    if not isinstance(source, pd.DataFrame):
        raise TypeError(
            f"data must be a data frame, a mapping or a path, not {type(source).__name__}"
        )
    named_levels = [
        name
        for name in source.index.names
        if name is not None and name not in source.columns
    ]
    frame = source.reset_index(named_levels) if named_levels else source
    columns = ((name, _cells(arguments, column)) for name, column in frame.items())
    return {**_fields(arguments, columns), "is_table": True, "n_rows": len(frame)}


def take_input(
    arguments: Arguments, data: Data, options: dict[str, Any]
) -> dict[str, Any]:
    """The fields of a BmodInput. The options that say how to read the data are removed from `options`."""
    given = [] if data is None else data if isinstance(data, list) else [data]
    in_memory = [
        source for source in given if not isinstance(source, str | os.PathLike)
    ]
    sources = arguments.new("BmodSource[]", len(in_memory))
    for slot, source in zip(sources, in_memory, strict=True):
        arguments.fill(slot, _source(arguments, source))
    return {
        "sources": sources,
        "n_sources": len(in_memory),
        "paths": [
            os.fspath(source)
            for source in given
            if isinstance(source, str | os.PathLike)
        ],
        **{name: options.pop(name) for name in READING_OPTIONS & options.keys()},
    }
