"""The text of a PDF."""

import threading

import pypdfium2 as pdfium
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from wellhead.extract import dates
from wellhead.extract.markup import one_line, tidy, unwrap
from wellhead.extract.result import Extracted, Unreadable

MAX_PAGES = 10_000
MAX_CHARACTERS = 32_000_000
# What authoring tools write when nobody has named the document.
_FILE_NAMES = (".doc", ".docx", ".dvi", ".pdf", ".tex", ".indd", ".wps", "untitled", "无标题")
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.


def read_pdf(body: bytes) -> Extracted:
    """Text, and the title and date if the file states them."""
    try:
        with _PDFIUM, pdfium.PdfDocument(body) as document:
            text = _text(document)
            title, changed, created = (
                _property(document, name) for name in ("Title", "ModDate", "CreationDate")
            )
    except pdfium.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise Unreadable("encrypted PDF", "it cannot be opened without a password") from None
        raise Unreadable("broken PDF", str(error)) from None
    if not text:
        raise Unreadable("PDF without text", "it holds only images, or nothing")
    return Extracted(
        title="" if title.lower().endswith(_FILE_NAMES) else title,
        text=text,
        modified=dates.plausible(dates.parse_date((changed or created).removeprefix("D:")[:8])),
    )


def _property(document: pdfium.PdfDocument, name: str) -> str:
    try:
        return one_line(document.get_metadata_value(name))
    except UnicodeDecodeError:
        return ""


def _text(document: pdfium.PdfDocument) -> str:
    if len(document) > MAX_PAGES:
        raise Unreadable("PDF too long", f"it has over {MAX_PAGES:,} pages")
    pages, length = [], 0
    for page in document:
        pages.append(page.get_textpage().get_text_range())
        page.close()
        length += len(pages[-1])
        if length > MAX_CHARACTERS:
            raise Unreadable("PDF too long", f"it has over {MAX_CHARACTERS:,} characters")
    return unwrap(tidy("\n".join(pages)))
