from datetime import datetime

from openpyxl.comments import Comment
from openpyxl.styles import Font

from ecphora.importers import undo_import
from tests.importers.documents.samples import xlsx


def test_each_row_of_each_sheet_is_a_memory_as_the_sheet_shows_it(brain, read, tmp_path):
    def edit(book):
        sheet = book["Rent"]
        for cell, style in {"C2": '"€"#,##0.00', "D2": "0%", "E2": "00000"}.items():
            sheet[cell].number_format = style
        sheet.merge_cells("B2:B3")
        sheet["C3"].font = Font(strike=True)
        sheet["D3"].comment = Comment("Ask Bo", "Ana")
        sheet["XFD1000000"].font = Font(bold=True)
        book["Lists"].sheet_state = "hidden"

    sheets = {
        "Rent": [
            ["Date", "Flat", "Amount", "Rise", "Postcode"],
            [datetime(2025, 3, 25), "Rua Nova; 4", 0.1 + 0.2, 0.07, 2134],
            [datetime(2025, 4, 25), None, 950, "=D2*2"],
        ],
        "Logins": [["Site", "Password"], ["Router", "hunter2xyz"]],
        "Lists": [["unseen"]],
    }
    read("home.xlsx", xlsx(sheets, edit))
    march, april, login = brain.memories()
    for words in ("Flat: Rua Nova; 4", "Amount: €0.3", "Rise: 7%", "Postcode: 02134"):
        assert words in march.text
    for words in ("Flat: Rua Nova; 4", "[struck out: 950]", "[comment: Ask Bo]"):
        assert words in april.text
    assert (march.at.month, april.at.month) == (3, 4)
    assert "Password: [secret]" in login.text
    assert login.source.endswith("home.xlsx#Logins")
    assert read.report.left_out == {"formulas with no result": 1, "hidden parts of documents": 1}
    assert undo_import(brain, tmp_path / "home.xlsx") == 3
