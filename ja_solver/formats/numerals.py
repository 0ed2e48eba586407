"""Numbers as spreadsheets spell them, with decimal commas, separators of thousands and signs of currency."""

import polars as pl

from ja_solver.errors import excerpt

_CURRENCY = r"[$€£¥₹]"
_WITH_COMMA = r"^[+-]?[\d.]*,[\d.,]+([eE][+-]?\d+|\s?%)?$"
_COMMA_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$"
_POINT_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$"
_WITH_POINT = r"^[+-]?\d*\.\d+$"


class Ambiguous(Exception):
    """In this row, a comma or a point may mark decimals or thousands."""

    def __init__(self, cells: pl.Series, pattern: str) -> None:
        self.row: int = cells.str.contains(pattern).arg_true()[0]
        super().__init__(
            f"the {'comma' if ',' in cells[self.row] else 'point'} in {excerpt(cells[self.row])} may mark decimals or "
            "thousands. Leave out separators of thousands, or give decimals a fourth digit."
        )


def plain_numerals(cells: pl.Series, *, continental: bool = False) -> pl.Series:
    """The cells with a decimal point and nothing else between digits. One cell can settle how to read the others.

    In a `continental` file, one with semicolons, even `1.200` is in doubt until another cell has a decimal point.
    """
    if not cells.str.contains(rf"[,'’\s−{'.' * continental}]|{_CURRENCY}").any():
        return cells
    if cells.str.extract(f"({_CURRENCY})").drop_nulls().n_unique() == 1:
        cells = cells.str.replace(rf"^{_CURRENCY}\s?([\d.,'’\s]+)$|^([\d.,'’\s]+?)\s?{_CURRENCY}$", "${1}${2}")
    cells = cells.str.replace("−", "-")
    grouped = cells.str.contains(r"^[+-]?\d{1,3}(['’\s]\d{3})+([.,]\d+)?$")
    cells = cells.str.replace_all(r"['’\s]", "").zip_with(grouped.fill_null(False), cells)
    by_commas, by_points = cells.str.contains(_COMMA_THOUSANDS), cells.str.contains(_POINT_THOUSANDS)
    decimal_comma = (cells.str.contains(_WITH_COMMA) & ~by_commas | cells.str.contains(r"^\d{1,3}(\.\d{3}){2,}$")).any()
    decimal_point = (cells.str.contains(_WITH_POINT) & ~by_points | by_commas & cells.str.contains(",.*[,.]")).any()
    if decimal_comma:
        if decimal_point and (by_points | by_commas).any():
            raise Ambiguous(cells, f"{_POINT_THOUSANDS}|{_COMMA_THOUSANDS}")
        cells = cells.str.replace_all(".", "", literal=True).zip_with(by_points.fill_null(False), cells)
        return cells.str.replace(r"^([+-]?\d*),(\d+([eE][+-]?\d+|\s?%)?)$", "${1}.${2}")
    if not decimal_point and (by_commas.any() or (continental and by_points.any())):
        raise Ambiguous(cells, _COMMA_THOUSANDS if by_commas.any() else _POINT_THOUSANDS)
    return cells.str.replace_all(",", "").zip_with(by_commas.fill_null(False), cells)
