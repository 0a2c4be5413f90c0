"""Showing a result in a notebook."""

from importlib import import_module


class Displayed:
    def _repr_html_(self) -> str:
        # Looked up by name: the views build on every part of the package, so no part imports them.
        return import_module("abml.render.notebook").as_notebook_html(self)
