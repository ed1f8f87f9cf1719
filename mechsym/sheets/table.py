"""The values and answers of every form, one form to a row, for marking or for a quiz system."""

import csv
import io
import re
from string import ascii_lowercase

from mechsym.sheets.editions import Sheet
from mechsym.sheets.quantities import as_given
from mechsym.sheets.working import amount


def rows(sheet: Sheet) -> list[dict[str, str]]:
    """Headers begin with the problem's number, so a spreadsheet takes none of them for a formula."""
    table = []
    for number, forms in enumerate(sheet.forms, 1):
        row = {"form": str(number)}
        for place, (problem, form) in enumerate(zip(sheet.problems, forms, strict=True), 1):
            for name in problem.spans:
                given = as_given(form.setup, name)
                row[_header(f"{place} given {name}", given.unit)] = given.number
            for letter, instance, part in zip(ascii_lowercase, form.instances, form.parts, strict=False):
                posed = instance.posed
                is_number = posed.is_number and posed.kind in ("compute", "derive", "show")
                unit = amount(instance, 1.0, 1).unit if is_number else ""
                row[_header(f"{place}{letter} {posed.part.question.find}", unit)] = part.cell
        table.append(row)
    return table


def _header(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def csv_file(sheet: Sheet) -> bytes:
    """With a decimal comma the columns are parted by semicolons, as spreadsheets then expect."""
    table, file = rows(sheet), io.StringIO()
    writer = csv.writer(file, delimiter=";" if sheet.style.decimal_comma else ",")
    writer.writerow(table[0])
    writer.writerows([_cell(sheet.style.decimal(cell)) for cell in row.values()] for row in table)
    return file.getvalue().encode("utf-8-sig")


def _cell(text: str) -> str:
    """A formula such as -s = h would be run by a spreadsheet, were it not marked as text."""
    return "'" + text if text[0] in "=+-@" and not re.fullmatch(r"-[\d.,e-]+", text) else text
