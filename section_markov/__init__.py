from importlib import import_module
from typing import TYPE_CHECKING, Any

# The public, stable names and their modules. They load on first use, so that importing the package is instant.
_MODULE_OF = {
    "Document": "documents",
    "InputError": "documents",
    "Section": "documents",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
