from pathlib import Path

import pytest
from playwright.sync_api import expect

from plainmed.documents.elements import Element
from plainmed.documents.formats import read_file, render

NOTE = (Path(__file__).parents[2] / "examples/discharge.txt").read_text() + "Bisoprolol 5 mg OD <img src=x>"


@pytest.fixture
def page(browser, address):
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith((address, "blob:")) or problems.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert problems == []


def simplify(page, text=None):
    if text:
        page.get_by_label("Paste your text").fill(text)
    page.get_by_role("button", name="Make it plain").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Done.", timeout=120_000)


@pytest.mark.parametrize("width", [1280, 640, 320], ids=["desktop", "zoomed", "phone"])
def test_paste(page, width, violations):
    page.set_viewport_size({"width": width, "height": 800})
    assert violations(page) == []
    simplify(page, NOTE)
    page.get_by_role("button", name="Larger text").click()
    page.get_by_role("button", name="Syncope", exact=True).focus()
    expect(page.get_by_text("“Syncope” means: fainting.")).to_be_visible()
    expect(page.get_by_text("Reading grade:")).to_be_visible()
    expect(page.get_by_text('"OD" has more than one meaning')).to_be_visible()
    assert page.locator("mark", has_text="40 mg").count() == 2 and page.locator("img").count() == 0
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (
        min(
            box["height"]
            for control in page.locator("button, select, summary").all()
            if (box := control.bounding_box())
        )
        >= 44
    )


def test_upload_edit_and_download(page, tmp_path, violations):
    (upload := tmp_path / "note.pdf").write_bytes(
        render([Element("heading", "Plan", 1), Element("item", "Take 5 mg PO daily")], "pdf")
    )
    page.locator("#file").set_input_files(upload)
    expect(page.get_by_role("status")).to_contain_text("in the box")
    simplify(page)
    page.get_by_role("button", name="Edit: Take 5 mg").press("Enter")
    page.get_by_label("Your words").fill("Take 50 mg by mouth every day.")
    page.get_by_role("button", name="Check and save").press("Enter")
    expect(page.get_by_text('The source says "5 mg"')).to_be_visible()
    assert violations(page) == []
    page.get_by_role("button", name="Keep my words anyway").press("Enter")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button", name="Make it plain").click()
    assert "lose your edits" in asked[0]
    page.get_by_label("Layout").select_option("review")
    page.locator("#format").select_option("docx")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert "| Take 50 mg by mouth every day. | Edited by hand, against the check's advice. |" in read_file(saved).text


def test_a_rewrite_from_elsewhere(page, violations):
    page.get_by_label("Paste your text").fill("Use drops in the left eye.")
    page.get_by_text("Check a rewrite from somewhere else").click()
    page.get_by_label("paste the rewrite here").fill("Use drops in the right eye.")
    page.get_by_role("button", name="Check this rewrite").click()
    expect(page.get_by_text('The source says "left". The rewrite says "right".')).to_be_visible()
    assert violations(page) == []


def test_only_a_local_voice_reads_aloud(page):
    simplify(page, "Rest today.")
    page.evaluate("speechSynthesis.getVoices = () => [{localService: false, lang: 'en-US'}]; null")
    page.get_by_role("button", name="Read aloud").click()
    expect(page.get_by_role("alert")).to_contain_text("online voices")


def test_the_handout_is_accessible(page, violations):
    simplify(page, NOTE)
    page.get_by_role("button", name="Print").click()
    page.set_content(page.locator("iframe").get_attribute("srcdoc"))
    assert "What to do" in page.inner_text("main") and violations(page) == []
