"""Cells whose meaning depends on an option, on their column or on their neighbours."""

from pathlib import Path

import xlsxwriter


def test_a_number_can_stand_for_a_censored_result(ingest, results):
    text = "id;dx;CEA\na;cancer;0\nb;control;0,5\nc;cancer;9999\nd;control;<0,2\n"
    ingest(text, options=["--below", "0", "--above", "9999"])
    assert results("CEA") == [(None, "below"), (0.5, None), (None, "above"), (0.2, "below")]


def test_points_beside_whole_hundreds_may_group_thousands(ingest, results):
    text = "id\tdx\tCEA\na\tcancer\t1.930\nb\tcontrol\t560\nc\tcancer\t20.380\n"
    assert "--decimal" in ingest(text, fails=True)
    ingest(text, options=["--decimal", "comma"])
    assert results("CEA") == [(1930, None), (560, None), (20380, None)]
    ingest(text.replace("560", "5.600"))
    assert results("CEA") == [(1.93, None), (5.6, None), (20.38, None)]


def test_a_cell_merged_down_holds_for_each_of_its_rows(ingest, rows):
    with xlsxwriter.Workbook("merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["patient id", "dx", "CEA"])
        sheet.write_column(2, 3, [1.5, 2.5, 3.5, 4.5])
        for top, person, outcome in ((2, "P1", "cancer"), (4, "P2", "control")):
            sheet.merge_range(top, 1, top + 1, 1, person)
            sheet.merge_range(top, 2, top + 1, 2, outcome)
    ingest(Path("merged.xlsx"))
    expected = [("P1", True)] * 2 + [("P2", False)] * 2
    assert rows("SELECT person_id, is_case FROM samples ORDER BY row_number") == expected
