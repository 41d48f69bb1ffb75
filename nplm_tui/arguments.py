"""Checking what Python callers pass against a method's annotations, so that a wrong value is
refused by name, and is never accepted or left to fail somewhere deep in NumPy."""

import inspect
import reprlib
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, wraps
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from nplm_tui.errors import SettingError

Class = TypeVar("Class", bound=type)

_NAMES: dict[Any, str] = {
    str: "a string",
    int: "a whole number of 0 or more",
    float: "a number",
    bool: "True or False",
    PathLike: "a path",
    Callable: "a function",
}


def checking_arguments(cls: Class) -> Class:
    for name, method in list(vars(cls).items()):
        if inspect.isfunction(method) and not name.startswith("_"):
            setattr(cls, name, _checked(method))
    return cls


def _checked(method: Callable[..., Any]) -> Callable[..., Any]:
    describe = cache(lambda: (inspect.signature(method), get_type_hints(method)))  # not at import

    @wraps(method)
    def checked(*arguments: Any, **named: Any) -> Any:
        signature, hints = describe()
        if unknown := named.keys() - signature.parameters.keys():
            known = [name for name in signature.parameters if name not in ("self", "files")]
            raise SettingError(f"{min(unknown)} is not a setting; try {', '.join(known)}.")
        for name, given in signature.bind(*arguments, **named).arguments.items():
            is_several = signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL
            for value in given if is_several else [given]:
                if not _fits(value, hint := hints.get(name, Any)):
                    raise SettingError(f"{name} must be {_named(hint)}, not {reprlib.repr(value)}.")
        return method(*arguments, **named)

    return checked


def _fits(value: Any, hint: Any) -> bool:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str) and value in parts
    if kind in (Iterable, Sequence):  # an iterator can be read only once, so not here
        items = value if isinstance(value, Collection) else ()
        return isinstance(value, kind | np.ndarray) and all(_fits(item, parts[0]) for item in items)
    if kind is int:
        return isinstance(value, Integral) and int(value) >= 0
    if kind is bool:
        return isinstance(value, Integral | np.bool_)
    return kind is Any or isinstance(value, Real if kind is float else kind)


def _named(hint: Any) -> str:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return " or ".join(_named(part) for part in parts if part is not NoneType)
    if kind is Literal:
        return " or ".join(map(repr, parts))
    if kind in (Iterable, Sequence):
        return f"a list in which each item is {_named(parts[0])}"
    return _NAMES.get(kind) or f"a {kind.__name__}"
