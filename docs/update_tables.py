"""Refill the manual's tables from the numbers in figures/: ``python docs/update_tables.py``.

A page asks for one with ``<!-- table NAME -->`` or ``<!-- claims NAME NAME ... -->``.
"""

import re
from pathlib import Path

from numrnn._support.tables import Table
from numrnn.experiments import EXPERIMENTS, claims, results

DOCS = Path(__file__).parent
BLOCK = re.compile(r"(<!-- (table|claims) ([^>]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(page):
    def fill(block):
        found = {
            name: results.read(DOCS.parent / "figures" / f"{name}.csv") for name in block[3].split()
        }
        if block[2] == "table":
            [table] = [EXPERIMENTS[name].table(each) for name, each in found.items()]
        else:
            judged = [
                claims.verdicts(EXPERIMENTS[name].claims, each) for name, each in found.items()
            ]
            table = Table(claims.HEAD, [row for rows in judged for row in rows])
        return f"{block[1]}{table.markdown()}\n{block[4]}"

    return BLOCK.sub(fill, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(filled(page), encoding="utf-8")
