"""libbmod, and Python's values to and from its structs. Those are filled and read by their fields' names and
types, so bmod.h alone says what they hold."""

import importlib
import inspect
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._errors import BmodWarning

PACKAGE = Path(__file__).parent
ffi: Any = importlib.import_module("bmod._bindings").ffi
lib: Any = ffi.dlopen(str(PACKAGE / "libbmod.so"))


def text(pointer: Any) -> str:
    return str(ffi.string(pointer), "utf-8", "replace") if pointer else ""


def texts(pointers: Any) -> list[str]:
    found: list[str] = []
    while pointers and pointers[len(found)]:
        found.append(text(pointers[len(found)]))
    return found


def array(pointer: Any, count: int, stride: int = 1) -> NDArray[Any]:
    """A copy of doubles or of 64-bit ints."""
    kind = np.float64 if ffi.typeof(pointer).item.cname == "double" else np.int64
    if not count:
        return np.empty(0, kind)
    memory = ffi.buffer(pointer, ((count - 1) * stride + 1) * np.dtype(kind).itemsize)
    return np.frombuffer(memory, kind)[::stride].copy()


def fields_of(struct_name: str) -> dict[str, Any]:
    return {name: field.type for name, field in ffi.typeof(struct_name).fields}


def table(rows: Any, count: int) -> pd.DataFrame:
    """A column for each field that holds a number or a text."""
    columns: dict[str, list[Any]] = {}
    for name, field in ffi.typeof(rows).item.fields:
        cells = [getattr(rows[i], name) for i in range(count)]
        if field.type.cname == "char *":
            columns[name] = [text(cell) if cell else None for cell in cells]
        elif field.type.kind == "primitive":
            columns[name] = cells
    return pd.DataFrame(columns)


def warn(messages: Iterable[str]) -> None:
    """Points at the caller's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and Path(frame.f_code.co_filename).parent == PACKAGE:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, BmodWarning, stacklevel=level)


def note(messages: Iterable[str]) -> None:
    for message in messages:
        print("note:", message, file=sys.stderr)


class Arguments:
    """Makes the arguments of one call, and keeps alive all that they point to."""

    def __init__(self) -> None:
        self._kept: list[object] = []

    def keep(self, value: Any) -> Any:
        self._kept.append(value)
        return value

    def new(self, kind: Any, value: object = None) -> Any:
        return self.keep(ffi.new(kind, value))

    def text(self, value: str | os.PathLike[str]) -> Any:
        encoded = os.fspath(value).encode("utf-8", "surrogateescape")
        if b"\0" in encoded:
            raise ValueError(f"{value!r} has a null character")
        return self.new("char[]", encoded)

    def texts(self, values: Any) -> Any:
        """From one text, several, or a mapping, whose items become NAME=VALUE."""
        if isinstance(values, Mapping):
            values = [f"{name}={value}" for name, value in values.items()]
        elif isinstance(values, str | os.PathLike | int | float):
            values = [values]
        return self.new(
            "char *[]", [*(self.text(str(value)) for value in values), ffi.NULL]
        )

    def view(self, kind: str, values: NDArray[Any]) -> Any:
        return self.keep(ffi.from_buffer(kind, np.ascontiguousarray(values)))

    def struct(self, name: str, /, **fields: object) -> Any:
        made = self.new(f"{name} *")
        self.fill(made[0], fields)
        return made

    def fill(self, struct: Any, fields: Mapping[str, Any]) -> None:
        """None leaves a field as it is. The count n_NAME follows from the numbers in NAME."""
        kinds = fields_of(ffi.typeof(struct).cname)
        for name, value in fields.items():
            if name not in kinds:
                raise TypeError(f"there is no option '{name}'")
            if value is None:
                continue
            if kinds[name].kind == "struct":
                self.fill(getattr(struct, name), value)
                continue
            try:
                converted = self._convert(kinds[name].cname, value)
                setattr(struct, name, converted)
            except (TypeError, OverflowError) as fault:
                raise TypeError(f"'{name}' cannot be {value!r}") from fault
            if kinds[name].cname == "double *" and f"n_{name}" in kinds:
                setattr(struct, f"n_{name}", len(converted))

    def _convert(self, kind: str, value: Any) -> Any:
        if isinstance(value, ffi.CData):
            return value
        match kind:
            case "char *":
                return self.text(
                    ",".join(value) if isinstance(value, list | tuple) else value
                )
            case "char * *":
                return self.texts(value)
            case "double *":
                return self.view("double[]", np.array(value, np.float64).ravel())
            case "uint32_t *":
                return self.new(kind, value)
            case "char":
                return {"point": b".", "comma": b",", "auto": b"\0"}.get(value)
        return value
