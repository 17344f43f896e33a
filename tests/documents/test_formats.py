import io
import zipfile

import docx
import pdfplumber
import pytest
import typst
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from plainmed import InputError
from plainmed.documents.elements import Element
from plainmed.documents.formats import read_bytes, render
from plainmed.simplify.output import to_bytes
from plainmed.simplify.simplifier import read_document

EXTENSIONS = {"text": ".txt", "markdown": ".md", "html": ".html", "docx": ".docx", "pdf": ".pdf"}
NOTE = """HISTORY
Troponin was normal. Glucose <70 once.

YOUR MEDICINES
| Medicine | Dose | Status |
|---|---|---|
| Pantoprazole | 40 mg BID | NEW |
| Aspirin | 81 mg OD | STOP |

Call 911 for:
- Syncope

NEXT STEPS
3. Rest.
4. Call 555-0177.
"""


def written(simplifier, kind, layout="handout", text=NOTE):
    return to_bytes(read_document(text), simplifier.simplify(text), kind, layout)


def from_pdf(source):
    return read_bytes(typst.compile(source.encode()), ".pdf")


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("kind", EXTENSIONS)
def test_a_medicine_table_survives_every_format(by_rule, kind):
    text = read_bytes(written(by_rule, kind), EXTENSIONS[kind]).text
    for line in (
        "| Pantoprazole | 40 mg 2 times a day | NEW |",
        "| Aspirin | 81 mg OD | STOP |",
        "- Fainting",
        "4. Call 555-0177.",
    ):
        assert line in text


def test_a_handout_opens_with_what_to_do_and_ends_with_its_words(by_rule):
    text = read_bytes(written(by_rule, "html"), ".html").text
    order = [
        "What to do",
        "Pantoprazole",
        "Ask your nurse what OD means",
        "Call 911",
        "NEXT STEPS",
        "HISTORY",
        "Medical words",
        "- Troponin: ",
    ]
    assert sorted(order, key=text.index) == order


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Rest today.", ""),
        ("Stop taking:\n- Aspirin\n\nTake amoxicillin.", "### Stop taking: - Aspirin"),
        ("Rest.\n\nIf sick:\nStop these:\n- Aspirin", "### If sick: ### Stop these: - Aspirin"),
        (
            "Rest.\n\n# New\n| Take | Dose |\n| A | 1 |\n\n| Skip | Why |\n| B | C |",
            "| Skip | Why | |---|---| | B | C |",
        ),
    ],
)
def test_what_to_do_holds_whole_sections_and_no_more(by_rule, text, first):
    page = " ".join(read_bytes(written(by_rule, "html", text=text), ".html").text.split())
    assert page.partition("read the rest. ")[2].partition(" ## The whole")[0].endswith(first) and (
        "What to do" in page
    ) == bool(first)


def test_word_fields_symbols_and_step_numbers():
    document = docx.Document()
    paragraph = document.add_paragraph("Take ", "List Number")
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f'<w:fldSimple {namespace} w:instr="DOSE"><w:r><w:t>25</w:t></w:r></w:fldSimple>'))
    paragraph.add_run("m").font.name = "Symbol"
    paragraph.add_run("g")
    paragraph.add_run(" twice").font.hidden = True
    document.add_paragraph("A note.")
    document.add_paragraph("Rest.", "List Number")
    assert read_bytes(saved(document), ".docx").text == "1. Take 25µg\n\nA note.\n\n2. Rest.\n"


def test_pdf_marks_and_cells_centred_in_their_rows():
    cells = "[Drug],[How],[Warfarin],[At 6 pm],[Atenolol],"
    cells += "[Skip if dizzy. \\ Take with food. \\ Do not crush.],[Senna],[At night]"
    text = from_pdf(
        f"Take #strike[10] 5 mg.\n\n#table(columns: (1fr, 1fr), stroke: none, align: horizon, {cells})"
    ).text
    assert "Take 5 mg." in text and "| Atenolol | Skip if dizzy. Take with food. Do not crush. |" in text


def test_a_condition_stays_above_what_to_do(by_rule):
    text = read_bytes(
        written(by_rule, "html", text="# About\nRest.\n# If you are sick\n## Stop\n- Metformin"), ".html"
    ).text
    assert text.index("If you are sick") < text.index("Metformin") < text.index("About")


@pytest.mark.parametrize("kind", ["html", "docx", "pdf"])
def test_the_review_copy(by_rule, kind):
    text = read_bytes(written(by_rule, kind, "review", "He has hypertension and a cough."), EXTENSIONS[kind]).text
    assert "| He has hypertension and a cough. | He has high blood pressure and a cough. | Fell back" in text
    assert "Reviewed by" in text


def test_the_pdf_is_tagged_and_in_large_print(by_rule):
    with pdfplumber.open(io.BytesIO(written(by_rule, "pdf"))) as pdf:
        page = pdf.pages[0]
        assert pdf.structure_tree and "Page 1 of" in page.extract_text()
        assert min(char["size"] for char in page.chars if char["bottom"] < 0.9 * page.height) >= 15.9


@settings(max_examples=25)
@given(
    st.sampled_from(["markdown", "html", "docx", "pdf"]),
    st.lists(st.sampled_from(["<b>", "#x", "*a*", "$", "[a](b)", "&amp;", "\\", "_c_", '"']), max_size=5),
)
def test_markup_in_a_text_stays_text(kind, words):
    text = " ".join(["Say", *words, "now."])
    assert (
        text
        in read_bytes(render([Element("heading", "Title", 1), Element("paragraph", text)], kind), EXTENSIONS[kind]).text
    )


def test_html_spans_powers_pictures_and_crossed_out_text():
    text, notices = read_bytes(
        b"<script>x</script><p>Take <del>2</del> 1. WBC 4 x 10<sup>9</sup>.<img src=a></p><table><tr><th>Drug<th>Dose"
        b"<tr><td rowspan=2>Warfarin<td>5 mg Monday<tr><td>2 mg Friday</table>",
        ".html",
    )
    assert text.startswith("Take 1. WBC 4 x 10^9.") and "| Warfarin | 2 mg Friday |" in text
    assert len(notices) == 2


def test_word_tracked_changes_and_headers():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Allergy: penicillin"
    paragraph = document.add_paragraph("Do ")
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" w:id="1"'
    paragraph._p.append(parse_xml(f'<w:ins {namespace}><w:r><w:t xml:space="preserve">not </w:t></w:r></w:ins>'))
    paragraph._p.append(parse_xml(f"<w:del {namespace}><w:r><w:delText>always </w:delText></w:r></w:del>"))
    paragraph.add_run("drive.")
    text, notices = read_bytes(saved(document), ".docx")
    assert text == "Allergy: penicillin\n\nDo not drive.\n" and "tracked" in notices[0]


def test_pdf_columns_hyphenation_and_running_headers():
    sentences = [f"Step {n} is to continue the anticoagulant medication without interruption." for n in range(1, 41)]
    setup = '#set page(height: 12cm, columns: 2, header: [General Hospital], numbering: "1")\n#set par(justify: true)\n'
    segments = [segment.text for segment in read_document(from_pdf(setup + " ".join(sentences)).text).segments]
    assert segments == ["General Hospital", *sentences]


def test_a_pdf_table_without_rules_keeps_its_rows():
    cells = "[Medicine],[How to take it],[Aspirin],[81 mg by mouth every day],"
    cells += "[Losartan],[50 mg by mouth at night],[Senna],[2 tablets as needed]"
    assert (
        "| Losartan | 50 mg by mouth at night |" in from_pdf(f"#table(columns: (1fr, 1fr), stroke: none, {cells})").text
    )


def test_a_scan_is_named():
    Image.new("RGB", (50, 50)).save(stream := io.BytesIO(), "PDF")
    with pytest.raises(InputError, match="OCR"):
        read_bytes(stream.getvalue(), ".pdf")
    assert (
        "Page 2 is a scan"
        in from_pdf(
            'Rest.\n#pagebreak()\n#image(bytes((0,)), format: (encoding: "luma8", width: 1, height: 1))'
        ).notices[0]
    )


def test_a_locked_pdf_is_named():
    lock = b"/Encrypt <</Filter/Standard/V 1/R 2/P -4/O(" + b"o" * 32 + b")/U(" + b"u" * 32 + b")>> /Root"
    with pytest.raises(InputError, match="locked"):
        read_bytes(typst.compile(b"Rest.").replace(b"/Root", lock), ".pdf")


def test_a_word_file_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr("plainmed.documents.readers.docx.MAX_UNPACKED", 1000)
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 2000)
    with pytest.raises(InputError, match="unpacks"):
        read_bytes(stream.getvalue(), ".docx")


@pytest.mark.parametrize(
    ("data", "extension"),
    [
        (b"%PDF-1.4 broken", ".pdf"),
        (b"PK broken", ".docx"),
        (b"\xd0\xcf\x11\xe0", ".docx"),
        (b"x", ".jpg"),
        (b"<div>" * 200 + b"x", ".html"),
    ],
)
def test_unreadable_files(data, extension):
    with pytest.raises(InputError):
        read_bytes(data, extension)
