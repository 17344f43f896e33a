"""Writes out symbols and one-reading shorthand, and remembers where each piece came from."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache

from plainmed.text.abbreviations import read_abbreviation, readings
from plainmed.text.vocabulary import any_of
from plainmed.text.words import Span, capitalize, is_in_link

_LIMITS = {"<": "less than", ">": "more than", "≤": "at most", "<=": "at most", "≥": "at least", ">=": "at least"}
_LIMITS |= {"=<": "at most", "</=": "at most", ">/=": "at least", "~": "about", "≈": "about"}
_SMALL_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_ECHOES = [form.format(n, word) for n, word in enumerate(_SMALL_NUMBERS.split(), 1) for form in ("{} {}", "{} ({})")]
_SEXES = {"M": " male", "F": " female"}
_TIME_WORDS = ("minute", "hour", "day", "week", "month", "year")
_N = r"(?:\d+(?:,\d{3})*(?:\.\d+)?)"
_REPEATED = re.compile(r"(?:po|iv|im|pr|sl|repeat\w*|negative|positive|emesis|vomit\w*)\W*$", re.I)
# Not mg: "24-26 mg" may be two strengths in one tablet.
_MEASURE = r"(?:ml|l|units?|tab|tablet|cap|capsule|pill|puff|drop|spray|time|lb|pound|cm|mm|inche|cup|dose)s?"
# An x after any other letters belongs to its word: "Keflex 7 days".
_ENDS_A_FIELD = ("bid", "tid", "qid", "qd", "qhs", "daily", "day", "days", "hours", "hrs", "food", "meals", "bedtime")
_NUMBER_AT_END = re.compile(r"(?:\d|\b(?:one|two|three|four)) $", re.I)
_BEFORE_AN_ARROW = rf"(?<![\w.])(?<![a-z]-){_N} ?(?:mg|mcg|units|s|%)? ?$|\d ?[<>≤≥] ?[a-z]+ ?$"
_BRITISH_UNITS = {"7": "day", "52": "week", "12": "month"}
_BRITISH_FREQUENCY = re.compile(r"\b(?:bd|tds|qds|nocte|mane) (for )?$", re.I)
_RETURN_VISIT = re.compile(r"\b(?:review|recheck|repeat|follow-up|f/u) $", re.I)
_LOOK_BACK = 24


@dataclass(frozen=True)
class WrittenOut:
    text: str
    edits: tuple[tuple[Span, Span], ...]  # each replaced piece: its span here, and in the original

    def original(self, span: Span) -> Span:
        """Where a span of this text stands in the original."""
        return self._locate(span[0])[0], self._locate(max(span[0], span[1] - 1))[1]

    def _locate(self, position: int) -> Span:
        index = bisect_right(self.edits, position, key=lambda edit: edit[0][0]) - 1
        if index >= 0:
            here, there = self.edits[index]
            if position < here[1]:
                return there
            position += there[1] - here[1]
        return position, position + 1


@cache
def _time_units() -> dict[str, str]:
    short = {term: rows[0].one for term, rows in readings().items() if rows[0].one in _TIME_WORDS}
    return short | {word + ending: word for word in _TIME_WORDS for ending in ("", "s")}


@cache
def _pattern() -> re.Pattern[str]:
    time = any_of(_time_units())
    # Pharmacy systems glue fields together: "bidx10 days", "tidprn".
    end = r"(?:(?![^\W_])|(?=x ?\d|prn))"
    glued = "|".join(f"(?<={word})" for word in _ENDS_A_FIELD)
    count = rf"{_N}(?: ?(?:-|–|to) ?{_N})?"
    return re.compile(
        rf"(?P<every>\bq\.? ?(?P<every_n>{count}) ?(?P<every_unit>{time}){end})"
        rf"|(?P<rate>(?<![\w.])(?P<rate_n>{count}) ?[x×] ?(?:/ ?|per |a )?(?P<rate_unit>daily|weekly|{time}){end})"
        rf"|(?P<span>(?:\b|{glued})[x×] ?"
        rf"(?P<span_n>{count}) ?(?P<span_unit>{time}){end}(?! assist))"
        r"|(?P<course>\b[x×] ?(?P<course_n>\d+)(?= (?:doses?|nights?|cycles?|sessions?|more (?:day|week|dose)s?)\b))"
        r"|(?P<query>(?:(?<![^\s(])\?|(?<=[,;] )\? )(?=[a-z]{2}))"
        r"|(?P<postop>\b(?-i:POD) ?#? ?(?P<postop_n>\d\d?(?:-\d\d?)?)(?![\w/-]|\.\d))"
        r"|(?P<times>(?<= )[x×] ?(?P<times_n>\d)(?=$|[,;)]|\.(?!\d)| (?:if|for|then|after|in|prn|and|on|now)\b))"
        r"|(?P<age>\b(?P<age_n>\d{1,3})[ -]?(?:y/o|y\.o\.|yo)(?: ?(?P<sex>(?-i:[MF]))\b|(?!\w)))"
        r"|(?P<british>(?<![\w./])(?P<british_n>\d{1,2})/(?P<british_of>7|12|52)(?![\w/]))"
        rf"|(?P<range>(?<![\w.,/-])(?P<low>{_N})[-–](?P<high>{_N})(?= ?(?:{_MEASURE}|{time})\b|%))"
        r"|(?P<per>(?<=[a-z]) ?/ ?(?P<per_unit>day|d|week|wk|month|mo|year|yr)\b(?!/))"
        rf"|(?P<limit>(?<![-=<>]){any_of(_LIMITS)} ?(?=[-−+]?[\d.½¼¾]))"
        rf"|(?P<echo>\b{any_of(_ECHOES)}(?= ))"
        rf"|(?P<hourly>\b(?P<hourly_n>\d\d?(?:-\d\d?)?|(?<!to ){any_of(_SMALL_NUMBERS.split()[1:])}(?=-))"
        r"[- ](?:hourly|hrly)\b)"
        r"|(?P<person>(?<![\w.])(?P<person_n>[2-8]\d|9[0-4])(?P<person_sex>(?-i:[MF]))"
        r"(?=,| w/| with| p/w| present| from| s/p))"
        r"|(?P<fraction>[½¼¾⅓⅔])"
        r"|(?P<glued>(?<=[a-z]{2})prn|\bprn(?=[a-z]{2}))"
        rf"|(?P<listed>(?<![^\W\d_])(?<![a-z][/.]){any_of(readings())}(?:(?<=[/.°])|(?![-/]\d|/[a-z]\b){end}))",
        re.I,
    )


def _counted(count: str, unit: str) -> str:
    return f"{re.sub(r' ?[-–] ?', ' to ', count)} {unit}{'' if count == '1' else 's'}"


def _british_period(count: str, unit: str, before: str, after: str) -> str | None:
    """5/7, 2/52 and 3/12 are days, weeks and months, but only where they cannot be a date, a score or a pressure."""
    follows_dose = _BRITISH_FREQUENCY.search(before)
    is_time = follows_dose or before.endswith("a further ") or re.match(r" (?:ago|history|hx)\b", after)
    if unit == "week":
        is_time = is_time or int(count) <= 12 or re.search(r"\b(?:for|in|within|after|last|x) $", before)
    lead = "for " if follows_dose and not follows_dose[1] else "in " if _RETURN_VISIT.search(before) else ""
    return lead + _counted(count, unit) if is_time else None


def _wording(match: re.Match[str]) -> str | None:
    """The words for one match, or None where its surroundings leave the reading in doubt."""
    before = match.string[max(0, match.start() - _LOOK_BACK) : match.start()]
    after, units = match.string[match.end() : match.end() + _LOOK_BACK], _time_units()
    match match.lastgroup:
        case "every":
            return "every " + _counted(match["every_n"], units[match["every_unit"].lower()])
        case "rate":
            unit = (units | {"daily": "day", "weekly": "week"})[match["rate_unit"].lower()]
            return f"{_counted(match['rate_n'], 'time')} {'an' if unit == 'hour' else 'a'} {unit}"
        case "span":
            return "for " + _counted(match["span_n"], units[match["span_unit"].lower()])
        case "course":  # "2 x 3 doses" multiplies
            return None if re.search(r"\d ?$", before) else f"for {match['course_n']}"
        case "query":
            return "possibly" if re.match(r"\w+(?:ing|ed) (?:to|by)\b|\w+-(?:related|induced)", after) else "possible"
        case "postop":
            days = f"day{'s' * ('-' in match['postop_n'])} {match['postop_n'].replace('-', ' to ')}"
            return days if re.match(r" (?:after|s/p|following) ", after) else f"{days} after surgery"
        case "times":  # "CABG x3" counts vessels and "81 mg x4" tablets, so only after things that happen again
            is_once = match["times_n"] == "1" and re.search(r"(?:mg|mcg|ml|units) $", before, re.I)
            return _counted(match["times_n"], "time") if is_once or _REPEATED.search(before) else None
        case "age" if not match["sex"] and re.search(r"(?:\b(?:at|than|over|under)|[<>≤≥]) ?$", before):
            return f"{match['age_n']} years old"
        case "age":
            return f"{match['age_n']}-year-old" + _SEXES.get(match["sex"], "")
        case "british":
            return _british_period(match["british_n"], _BRITISH_UNITS[match["british_of"]], before, after)
        case "range":
            low, high = (float(match[part].replace(",", "")) for part in ("low", "high"))
            is_label = re.search(r"(?:\b(?:day|week|step)|#) ?$", before, re.I)
            return f"{match['low']} to {match['high']}" if low < high and not is_label else None
        case "per":
            return (
                "a " + units[match["per_unit"].lower()] if re.search(r"\d ?[a-z/]+$|\btimes$", before, re.I) else None
            )
        case "limit":  # between two amounts it is an arrow ("20 mg > 40 mg"), and it may be half of a pair
            is_arrow = re.search(_BEFORE_AN_ARROW, before, re.I)
            is_bracket = re.match(r"[\d.-]+>", after)
            return None if is_arrow or is_bracket or re.search(r"\ban? $", before) else _LIMITS[match[0].strip()]
        case "echo":  # pharmacies write "every 4 four hours"
            return None if re.search(r"[\d.,/]$", before) else match[0].split()[0]
        case "hourly":
            return "every " + _counted(match["hourly_n"], "hour")
        case "person":  # only where a note opens with it; elsewhere 80F is a temperature
            return None if before else f"{match['person_n']}-year-old{_SEXES[match['person_sex']]}"
        case "fraction":
            return unicodedata.normalize("NFKC", match[0]).replace("⁄", "/")
        case "glued":
            return read_abbreviation("prn", "", after)
    return read_abbreviation(match[0], before, after)


def write_out(text: str) -> WrittenOut:
    """Turn "1 tab PO q6h" into "1 tablet by mouth every 6 hours"."""
    written, edits, done = "", [], 0
    for match in _pattern().finditer(text):
        wording, start = _wording(match), match.start()
        if wording is None or is_in_link(text, start):
            continue
        if wording[0].isdigit() and start - 2 >= done and _NUMBER_AT_END.search(text, max(0, start - 7), start):
            wording, start = f", {wording}", start - 1  # or "15 BID" would read as 152 times
        written += text[done:start]
        done = match.end()
        if re.match(rf" ?{re.escape(wording)}\b", text[done : done + 40], re.I):
            done += len(wording) + (text[done] == " ")  # "prn as needed" says it once
        if not written and (match[0][0].isupper() or text.endswith(".")):
            wording = capitalize(wording)
        if written[-1:].isalnum() and wording[0] != ",":
            wording = " " + wording
        if text[done : done + 1].isalnum() or match.lastgroup == "limit":
            wording += " "
        elif match[0].endswith(".") and done == len(text):
            wording += "."
        edits.append(((len(written), len(written) + len(wording)), (start, done)))
        written += wording
    return WrittenOut(written + text[done:], tuple(edits))
