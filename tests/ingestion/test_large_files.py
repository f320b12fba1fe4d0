import pytest

from oncosift.ingestion import sources


@pytest.mark.parametrize("footnote", ["", "Results are in ng/mL.\n"])
def test_a_file_of_many_blocks_keeps_its_rows_in_order(ingest, rows, monkeypatch, footnote):
    monkeypatch.setattr(sources, "_BLOCK", 512)
    lines = [f'S{n:03},{"cancer" if n % 2 else "healthy"},"two\nlines",{n}.5\n' for n in range(400)]
    ingest("id,dx,remark,CEA\n" + "".join(lines) + footnote)
    stored = rows(
        "SELECT sample_id, value FROM measurements JOIN samples USING (sample_id) ORDER BY row_number"
    )
    assert stored == [(f"S{n:03}", n + 0.5) for n in range(400)]
