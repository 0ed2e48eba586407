"""Files to objects and back. Each format's libraries load only when a file needs them."""

from ja_solver.formats.files import place, read_text, read_toml, suffix, writing
from ja_solver.formats.loading import load
from ja_solver.formats.saving import convert, save, save_table

__all__ = ["convert", "load", "place", "read_text", "read_toml", "save", "save_table", "suffix", "writing"]
