"""Neutral tables and reports that render as text, HTML or LaTeX. Users' text stays text in all three."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Number
from typing import Any

from ja_solver.exact import spell

# Control characters and direction overrides would let a name redraw the terminal.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"¬": r"$\neg$", "∧": r"$\land$", "∨": r"$\lor$", "⊕": r"$\oplus$", "→": r"$\to$"}
    | {"↔": r"$\leftrightarrow$", "≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$"}
)


def printable(text: str) -> str:
    """The text with its control characters, other than line breaks, spelt out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


@dataclass(frozen=True)
class Table:
    """Rows under a header. Cells keep their types; a line is drawn above each row number in `breaks`."""

    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    title: str = ""
    breaks: Sequence[int] = ()

    @staticmethod
    def cell(value: object) -> str:
        """A value as it is shown."""
        if value is None:
            return ""
        if isinstance(value, Fraction):
            return spell(value)
        if isinstance(value, float):
            return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
        return printable(str(value)).replace("\n", "\\n")

    def records(self) -> list[dict[Any, object]]:
        """The rows as JSON objects."""
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def _cells(self) -> list[list[str]]:
        return [[self.cell(value) for value in row] for row in (self.header, *self.rows)]

    def _numeric(self) -> list[bool]:
        return [
            all(row[column] is None or isinstance(row[column], Number) for row in self.rows)
            for column in range(len(self.header))
        ]

    def text(self) -> str:
        """Aligned columns, numbers to the right."""
        from rich.cells import cell_len

        cells, numeric = self._cells(), self._numeric()
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        lines = [printable(self.title)] if self.title else []
        for number, row in enumerate(cells, -1):
            if number == 0 or number in self.breaks:
                lines.append("  ".join("─" * width for width in widths))
            gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            padded = zip(row, gaps, numeric, strict=True)
            lines.append("  ".join(gap + cell if right else cell + gap for cell, gap, right in padded).rstrip())
        return "\n".join(lines)

    def html(self) -> str:
        """A `table` element."""
        from html import escape

        lines = ["<table>", f"<caption>{escape(printable(self.title))}</caption>" if self.title else ""]
        for number, row in enumerate(self._cells(), -1):
            tag = "th" if number < 0 else "td"
            opening = '<tr style="border-top: 1px solid">' if number in self.breaks else "<tr>"
            lines.append(opening + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>")
        return "\n".join([*filter(None, lines), "</table>"])

    def latex(self) -> str:
        """A `tabular` environment that needs no package."""
        lines = [self.cell(self.title).translate(_LATEX), ""] if self.title else []
        lines.append(r"\begin{tabular}{" + "".join("r" if right else "l" for right in self._numeric()) + "}")
        for number, row in enumerate(self._cells(), -1):
            if number <= 0 or number in self.breaks:
                lines.append(r"\hline")
            lines.append(" & ".join(cell.translate(_LATEX) for cell in row) + r" \\")
        return "\n".join([*lines, r"\hline", r"\end{tabular}"])


@dataclass(frozen=True)
class Report:
    """Paragraphs and tables, in reading order. Empty paragraphs are left out."""

    parts: Sequence[str | Table]

    def text(self) -> str:
        """For a terminal."""
        return "\n\n".join(printable(p) if isinstance(p, str) else p.text() for p in self.parts if p)

    def html(self) -> str:
        """For a notebook or a page."""
        from html import escape

        paragraph = '<p style="white-space: pre-wrap">{}</p>'.format
        return "\n".join(paragraph(escape(printable(p))) if isinstance(p, str) else p.html() for p in self.parts if p)

    def latex(self) -> str:
        """For a paper."""
        return "\n\n".join(
            printable(p).translate(_LATEX).replace("\n", "\n\n") if isinstance(p, str) else p.latex()
            for p in self.parts
            if p
        )


class Reportable(ABC):
    """What every result offers. Declare subclasses with `@dataclass(frozen=True, repr=False)`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def report(self) -> Report:
        """What people read."""

    def table(self) -> Table:
        """What a saved spreadsheet holds: the report's first table, unless a result has a fuller one."""
        report = self.report()
        tables = (part for part in report.parts if isinstance(part, Table))
        return next(tables, None) or Table(["result"], [[part] for part in report.parts if part])

    @property
    def exit_status(self) -> int:
        """0 answered, 1 the answer is no, 3 still open."""
        return 0

    def __repr__(self) -> str:
        return self.report().text()

    def _repr_html_(self) -> str:
        return self.report().html()
