"""A rule with all that scoring and export need, and its saved form."""

from discrim.model.model import Model, load

__all__ = ["Model", "load"]
