"""Reads Word files. Tracked insertions are kept and tracked deletions left out, as if all were accepted."""

import io
import re
import zipfile
from typing import Any

import docx
import mammoth

from plainmed.documents.readers.docx_markup import TAB, simplify_markup
from plainmed.documents.readers.extracted import LEFT_OUT, Extracted
from plainmed.documents.readers.html import read_html
from plainmed.errors import InputError, TooLargeError

MAX_UNPACKED = 100 * 2**20
_LOCKED = b"\xd0\xcf\x11\xe0"
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name^='List Bullet'] => ul|ol > li > ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
"""


def _margins(document: Any) -> list[str]:
    """Headers and footers, each once. They can hold allergies or a phone number."""
    parts = [part for s in document.sections for part in (s.first_page_header, s.header, s.footer, s.first_page_footer)]
    paragraphs = [p for part in parts if not part.is_linked_to_previous for p in part._element.xpath(".//w:p")]
    texts = ["".join(piece.text or ", " for piece in p.xpath(".//w:r/w:t | .//w:r/w:tab")) for p in paragraphs]
    texts = [re.sub(r"(?i)\bpage ?\d*(?: of ?\d*)?$|^\W*\d{1,3}$", "", text.strip(", ")).strip(", ") for text in texts]
    return list(filter(None, dict.fromkeys(texts)))


def _convert(data: bytes) -> Extracted:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise TooLargeError(f"This Word file unpacks to more than the limit of {MAX_UNPACKED >> 20} MB.")
    document = docx.Document(io.BytesIO(data))
    body, notices = document.element.body, [LEFT_OUT] * simplify_markup(document)
    if body.xpath(".//w:ins | .//w:del"):
        notices.append("The document has tracked changes. It is read as if all of them were accepted.")
    if body.xpath(".//w:commentReference"):
        notices.append("The document has comments, which are left out. Move any that matter into the text.")
    document.save(simplified := io.BytesIO())
    no_picture = mammoth.images.img_element(lambda _: {"src": ""})
    converted = mammoth.convert_to_html(
        simplified, style_map=_STYLES, convert_image=no_picture, include_embedded_style_map=False
    )
    if any(re.search(r"element was ignored: (?!w:\w+Pr|w:perm)|w:sym", note.message) for note in converted.messages):
        notices.append("The document has objects or symbols that cannot be read. Compare it with the original.")
    text, more = read_html(converted.value)
    # Paragraphs with tabs in them are the rows of a table.
    text = re.sub(r"(?m)^(.*\t.*)\n\n(?=.*\t)", r"\1\n", text.replace(TAB, "\t"))
    return Extracted("\n\n".join([*_margins(document), text]), tuple(dict.fromkeys([*more, *notices])))


def read_docx(data: bytes) -> Extracted:
    if data.startswith(_LOCKED):
        raise InputError("This Word file is locked or in the old .doc format. Save it as .docx without a password.")
    try:
        return _convert(data)
    except InputError:
        raise
    except Exception as error:  # zip, XML and the two libraries each fail in their own ways
        raise InputError("This is not a readable Word file. Open it in Word and save it again as .docx.") from error
