"""Reads Word files. Tracked insertions are kept and tracked deletions left out, as if all were accepted."""

import io
import zipfile

import docx
import mammoth

from plainmed.documents.readers.extracted import Extracted
from plainmed.documents.readers.html import read_html
from plainmed.errors import InputError, TooLargeError

MAX_UNPACKED = 100 * 2**20
_LOCKED = b"\xd0\xcf\x11\xe0"
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
"""


def _margins(data: bytes) -> list[str]:
    """Headers and footers, each once. They can hold allergies or a phone number."""
    parts = [
        part
        for s in docx.Document(io.BytesIO(data)).sections
        for part in (s.first_page_header, s.header, s.footer, s.first_page_footer)
    ]
    paragraphs = [p for part in parts if not part.is_linked_to_previous for p in part._element.xpath(".//w:p")]
    texts = [
        "".join(p.xpath(".//w:t/text()"))
        for p in paragraphs
        if not p.xpath(".//w:fldSimple|.//w:instrText[contains(., 'PAGE')]")
    ]
    return [text for text in dict.fromkeys(texts) if text.strip()]


def read_docx(data: bytes) -> Extracted:
    if data.startswith(_LOCKED):
        raise InputError("This Word file is locked or in the old .doc format. Save it as .docx without a password.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise TooLargeError(f"This Word file unpacks to more than the limit of {MAX_UNPACKED >> 20} MB.")
            body, has_comments = archive.read("word/document.xml"), "word/comments.xml" in archive.namelist()
        no_picture = mammoth.images.img_element(lambda _: {"src": ""})
        html = mammoth.convert_to_html(
            io.BytesIO(data), style_map=_STYLES, convert_image=no_picture, include_embedded_style_map=False
        ).value
        margins = _margins(data)
    except InputError:
        raise
    except Exception as error:  # zip, XML and the two libraries each fail in their own ways
        raise InputError("This is not a readable Word file. Open it in Word and save it again as .docx.") from error
    text, notices = read_html(html)
    if b"<w:ins " in body or b"<w:del " in body:
        notices += ("The document has tracked changes. It is read as if all of them were accepted.",)
    if has_comments:
        notices += ("The document has comments, which are left out. Move any that matter into the text.",)
    return Extracted("\n\n".join([*margins, text]), notices)
