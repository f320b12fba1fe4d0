"""Rewrite the dictionary in warehouse/README.md from the warehouse's comments."""

from pathlib import Path

from oncosift.warehouse import schema
from oncosift.warehouse.connection import in_memory

PAGE = Path(__file__).parents[2] / "warehouse/README.md"
KEYS = ("cohort", "study", "model", "subgroup", "repeat", "fold", "sample_id")
COLUMNS = """
    SELECT table_name, relations.comment, list((column_name, columns.comment) ORDER BY column_index)
    FROM duckdb_columns() AS columns JOIN (
        SELECT table_name, comment FROM duckdb_tables() UNION SELECT view_name, comment FROM duckdb_views()
    ) AS relations USING (table_name)
    WHERE NOT internal GROUP BY ALL ORDER BY table_name"""


def current_page():
    connection = in_memory()
    schema.upgrade(connection, PAGE)
    lines = [PAGE.read_text(encoding="utf-8").partition("\n### ")[0].rstrip()]
    for relation, comment, columns in connection.execute(COLUMNS).fetchall():
        keys = ", ".join(f"`{name}`" for name, _ in columns if name in KEYS)
        lines += ["", f"### `{relation}`", "", comment + (f" Keys: {keys}." if keys else "")]
        if rest := [f"| `{name}` | {meaning} |" for name, meaning in columns if name not in KEYS]:
            lines += ["", "| Column | Meaning |", "| --- | --- |", *rest]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
