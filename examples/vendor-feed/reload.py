"""Write a new delivery: the published rows, followed by the corrected rows of a quarantine.

Usage: python reload.py PUBLISHED QUARANTINE DELIVERY
"""

import csv
import re
import sys
from pathlib import Path

DELIMITER = ","
ENCODING = "utf-8-sig"
# The quarantine has one more apostrophe before each cell that a spreadsheet would evaluate.
FORMULA_ESCAPE = re.compile(r"^'(?='*\s*[=+\-@])")


def read_rows(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding=ENCODING) as file:
        return [row for row in csv.reader(file, delimiter=DELIMITER) if row]


def write_delivery(published_path: Path, quarantine_path: Path, delivery_path: Path) -> None:
    rows = read_rows(published_path)
    for row in read_rows(quarantine_path)[1:]:
        # The last column is dq_failed_tests.
        rows.append([FORMULA_ESCAPE.sub("", cell) for cell in row[:-1]])
    with delivery_path.open("w", newline="", encoding=ENCODING) as file:
        csv.writer(file, delimiter=DELIMITER).writerows(rows)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    write_delivery(*map(Path, sys.argv[1:]))
