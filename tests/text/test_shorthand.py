import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainmed.text.shorthand import write_out


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("1 tab PO q4-6h prn", "1 tablet by mouth every 4 to 6 hours as needed"),
        ("2 caps p.o. b.i.d.", "2 capsules by mouth 2 times a day."),
        ("1 tabs po bidx10 days", "1 tablet by mouth 2 times a day for 10 days"),
        ("every 4 four hours prn as needed", "every 4 hours as needed"),
        ("1½ tabs (25 µg)", "1 1/2 tablets (25 micrograms)"),
        ("glucose <70 or ≥300", "glucose less than 70 or at least 300"),
        ("#3 1 tab prn pain", "#3 1 tablet as needed for pain"),
        ("12 units AC breakfast", "12 units before breakfast"),
        ("B12 <200", "B12 less than 200"),
        ("81 y/o F w/ h/o falls", "81-year-old female with history of falls"),
        ("bleed 2/2 ulcer", "bleed due to ulcer"),
        ("flu-like sx 1-3 days", "flu-like sx 1 to 3 days"),
        ("Cannot r/o a mass", "Cannot rule out a mass"),
        ("Xarelto 15 BID x2 doses", "Xarelto 15, 2 times a day for 2 doses"),
        ("Pt struck by a car; pt advised", "Patient struck by a car; patient advised"),
        ("no N/V, no c/o", "no nausea or vomiting, no complaints"),
        ("rest 48h, worse on R", "rest 48 hours, worse on right"),
        ("?UTI in pts >60 yo", "possible UTI in patients more than 60 years old"),
        ("Lantus 22 u; one BID", "Lantus 22 units; one, 2 times a day"),
        ("staples out POD 14, clinic 6/52", "staples out day 14 after surgery, clinic 6 weeks"),
        ("turn two-hourly", "turn every two hours"),
        ("low TSH; ? amiodarone-related", "low TSH; possibly amiodarone-related"),
        ("pain R>L, worst at R 5th toe", "pain right more than left, worst at right 5th toe"),
        ("A1c 7.3% (H)", "A1c 7.3% (high)"),
        ("MRI w/wo contrast", "MRI with and without contrast"),
        ("PO vancomycin, 125 mg PO", "Oral vancomycin, 125 mg by mouth"),
        ("1 g QDS 5/7, a further 3/12", "1 g 4 times a day for 5 days, a further 3 months"),
        ("NSTEMI 6/12 ago, POD 1-3", "NSTEMI 6 months ago, days 1 to 3 after surgery"),
        ("POD 10 after CABG, review 4/52", "Day 10 after CABG, review in 4 weeks"),
        ("PHQ-9 ≥10", "PHQ-9 at least 10"),
        ("B12 172 pg/mL (L), T 38.2", "B12 172 pg/mL (low), T 38.2"),
        ("call if T >101 F", "call if temperature more than 101 F"),
        ("R hip", "Right hip"),
        ("2,000 mg/day", "2,000 mg a day"),
    ],
)
def test_written_out(text, written):
    assert write_out(text).text == written


@pytest.mark.parametrize(
    "text",
    [
        "oxycodone-acetaminophen 5-325 mg",
        "Cr 2.1 > 1.4",
        "Keflex 7 days",
        "duplex 72 hours later",
        "ALT 40 U/L",
        "BP 120/80 (L)",
        "Cr 2.3 (b/l 1.4)",
        "If you are NPO",
        "Booked for 3/12, seen 5/7, vision 6/12",
        "Send letters c/o her son",
        "Stenosis 50% (L)",
        "Call 555-0142 (H)",
        "CABG x3",
        "2 x 3 cm",
        "grew in 2/2 blood cultures",
        "seen on 2/2 by us",
        "PT and INR",
        "APRN visit",
        "BP 110/52",
        "left AC joint 40 mg",
        "2 L oxygen",
        "vitamin D 2 H. pylori",
        "Entresto 24-26 mg",
        "Day 1 - 6 pills",
        "Robitussin AC 5 mL",
        "Lasix 20 mg > 40 mg",
        "aspirin 81 mg x 4 now",
        "Use a BD syringe for 10 units",
        "Take <1> pill at 8h",
        "Drink 1 pt water",
        "DVT was r/o.",
        "Dr. Po",
        "Cr is back to b/l",
        "IDH-wt glioma",
        "LVEF 25% > 45%",
        "See www.example.org/pt/bid",
        "no PRNs",
        "HR 150s > 90s",
        "Uses a w/c outdoors",
    ],
)
def test_other_readings_are_left_alone(text):
    assert write_out(text).text == text


@given(
    st.lists(
        st.sampled_from(["take", "17", "2.5", "mg", "tab", "PO", "q6h", "x3d", "<", "prn", "w/", "zebra"]), max_size=12
    )
)
def test_numbers_survive_and_spans_lead_back(words):
    text = " ".join(words)
    written = write_out(text)
    assert re.findall(r"17|2\.5", written.text) == re.findall(r"17|2\.5", text)
    for match in re.finditer("zebra", written.text):
        assert text[slice(*written.original(match.span()))] == "zebra"
