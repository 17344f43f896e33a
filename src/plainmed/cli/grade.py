"""Report a text's reading grade, hard words and long sentences."""

import argparse
from dataclasses import asdict

from plainmed.cli.console import add_format, add_glossary, read_input, show, show_json
from plainmed.simplify.simplifier import load_glossary
from plainmed.text.grading import grade
from plainmed.text.readability import LONG_SENTENCE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", help="a file, or - for standard input")
    add_glossary(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    report = grade(read_input(options.file), load_glossary(options.glossary))
    if options.format == "json":
        show_json(asdict(report))
        return 0
    show(f"Grade {report.grade} (Flesch-Kincaid; aim for 6 or lower). SMOG {report.smog}.")
    show(f"Words: {report.words}. Sentences: {report.sentences}. Rare words: {report.rare_word_share:.0%}.")
    show(f"\nHard words: {len(report.hard_words)}")
    for hard in report.hard_words:
        show(f"  {hard.word}{f' ({hard.count} times)' * (hard.count > 1)}{f': {hard.meaning}' * bool(hard.meaning)}")
    show(f"\nSentences over {LONG_SENTENCE} words: {len(report.long_sentences)}")
    for sentence in report.long_sentences:
        show(f"  {sentence.words} words: {sentence.text}")
    return 0
