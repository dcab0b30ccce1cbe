"""Write small documents of each format."""

import io
import zipfile
import zlib
from email.message import EmailMessage

import openpyxl

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_NAMESPACES = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
SCAN = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"


def line(text, x=72, y=700, size=11):
    """A PDF's instructions to draw some text."""
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def lines(*texts, x=72, y=700):
    return "".join(line(text, x, y - 13 * index) for index, text in enumerate(texts))


def stream(content, entries=""):
    data = zlib.compress(content.encode("cp1252")) if isinstance(content, str) else content
    return (
        f"<</Length {len(data)}/Filter/FlateDecode{entries}>>stream\n".encode()
        + data
        + b"\nendstream"
    )


def pdf(*pages, info="", page="", resources="", catalog="", trailer="", objects=()):
    """A PDF whose further `objects` are numbered from 4."""
    first = 4 + len(objects)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    parts = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<<{info}>>",
        *objects,
    ]
    for content in pages:
        entries = f"/MediaBox[0 0 612 792]/Resources<<{font}{resources}>>{page}"
        parts += [
            f"<</Type/Page/Parent 2 0 R/Contents {len(parts) + 2} 0 R{entries}>>",
            stream(content),
        ]
    data, table = bytearray(b"%PDF-1.7\n"), f"xref\n0 {len(parts) + 1}\n0000000000 65535 f \n"
    for number, part in enumerate(parts, 1):
        table += f"{len(data):010} 00000 n \n"
        body = part.encode() if isinstance(part, str) else part
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = (
        f"trailer<</Size {len(parts) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(data)}"
    )
    return bytes(data) + f"{table}{end}\n%%EOF\n".encode()


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*contents, properties=""):
    runs = "".join(one if one.startswith("<") else run(one) for one in contents)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def docx(*body, core="", prologue="", **parts):
    """A Word document. `parts` are the contents of its "styles", "footnotes" and so on."""
    relations = "".join(
        f'<Relationship Type="{_RELATIONS}/{kind}" Target="{kind}.xml"/>' for kind in parts
    )
    link = '<Relationship Id="link" Type="hyperlink" Target="https://wiki.example/rota"/>'
    text = f"{prologue}<w:document {_NAMESPACES}><w:body>{''.join(body)}</w:body></w:document>"
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "word/document.xml": text,
            "word/_rels/document.xml.rels": f"<Relationships>{relations}{link}</Relationships>",
            "docProps/core.xml": f"<cp:coreProperties>{core}</cp:coreProperties>",
            **{f"word/{kind}.xml": f"<w:{kind}>{xml}</w:{kind}>" for kind, xml in parts.items()},
        }
    )


def xlsx(sheets, edit=lambda book: None):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(data)
    return data.getvalue()


def mail(text, *, id="1", sender="Ana Ruiz <ana@example.com>", subtype="plain", **headers):
    message = EmailMessage()
    defaults = {
        "From": sender,
        "To": "bo@example.com",
        "Subject": "Launch",
        "Date": "Tue, 25 Mar 2025 09:16:00 +0100",
        "Message-ID": f"<{id}@example.com>",
    }
    for name, value in (defaults | headers).items():
        message[name] = value
    message.set_content(text, subtype=subtype, cte="quoted-printable")
    return message


def mbox(*messages):
    separator = b"From ana@example.com Tue Mar 25 09:16:00 2025\n"
    return b"".join(
        separator + bytes(one).replace(b"\nFrom ", b"\n>From ") + b"\n" for one in messages
    )
