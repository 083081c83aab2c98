"""Pages to read: HTML given as text, and small PDF files."""

from wellhead.extract import extract_page

URL = "http://a.test/dir/page.html"


def read(html, url=URL, **options):
    return extract_page(html.encode(), "text/html; charset=utf-8", url, **options)


def prose(subject, sentences=3):
    return " ".join(
        [f"The {subject} is described here at some length, in plain words."] * sentences
    )


def pdf(lines, title="", *, locked=False):
    """One page of `lines`, in a standard Chinese font that need not be embedded."""
    shown = " ".join(f"<{line.encode('utf-16-be').hex()}> Tj T*" for line in lines)
    stream = f"BT /F 10 Tf 14 TL 20 800 Td {shown} ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
        "/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts"
        "[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>",
        f"<</Title<feff{title.encode('utf-16-be').hex()}>/ModDate(D:20191005120000Z)>>",
        f"<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>",
    ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = "/Encrypt 7 0 R/ID[<00><00>]" if locked else ""
    trailer = f"trailer\n<</Size 8/Root 1 0 R/Info 6 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 8\n{table}{trailer}".encode()
