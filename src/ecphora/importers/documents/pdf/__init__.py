"""Read a PDF, which holds no paragraphs or tables but only letters at positions.

`pages.py` gets each page's lines from PDFium. `margins.py` takes out repeated headers, `tables.py`
finds the tables, `paragraphs.py` joins the other lines, and `reading.py` puts it all together.
"""
