"""The ratings here are fixtures. No person gave them."""

import csv
import json
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect

from plainmed.study.store import Study
from plainmed.study.tasks import SCALES


@pytest.fixture
def served(cli, tmp_path):
    """Creates a study and serves it from a process of its own. Gives that process and the links."""
    processes = []

    def serve(sources, systems, *options):
        rows = [
            {"source": f"Case {n} has dyspnea.", "plain": text.format(n), "system": name}
            for n in range(sources)
            for name, text in systems.items()
        ]
        (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
        raters = len(cli("study", "create", tmp_path / "study.db", tmp_path / "pairs.jsonl", *options)[1].splitlines())
        command = [sys.executable, "-m", "plainmed", "study", "serve", tmp_path / "study.db", "--port", "0"]
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return process, [process.stdout.readline().split()[-1] for _ in range(raters)]

    yield serve
    for process in processes:
        process.kill()
        process.communicate()


def rate_all(link, **answers):
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client:
        pages = [client.get(link).text]
        while 'value="rating"' in pages[-1]:
            form = dict.fromkeys(SCALES, "5" if "of breath.</p>" in pages[-1] else "2") | answers
            form |= {"step": "rating", "position": re.search(r'name="position" value="(\d+)"', pages[-1])[1]}
            pages.append(client.post(link, data=form).raise_for_status().text)
    return pages


def test_both_roles_in_a_browser(served, browser, violations, cli, tmp_path):
    _, (expert, lay) = served(
        1, {"secret-system": "Case {} is <i>short</i> of breath."}, "--experts", "1", "--lay", "1"
    )
    page = browser.new_page()

    def agree():
        for choice in page.get_by_label("Mostly agree").all():
            choice.check()

    def save(name="Save and go on"):
        assert violations(page) == [] and "secret-system" not in page.content()
        page.get_by_role("button", name=name).click()

    page.goto(expert)
    expect(page.get_by_text("longer than the original")).to_be_visible()
    agree()
    for label, text in (
        ("Why do you", "Expert's reason"),
        ("Key concepts", "dyspnea"),
        ("A question", "What is hard?"),
    ):
        page.get_by_label(label).fill(text)
    save()
    expect(page.get_by_role("alert")).to_contain_text("right answer")
    page.get_by_label("Its right answer").fill("Breathing")
    page.get_by_label("A wrong answer").fill("Walking")
    save()
    page.goto(lay)
    assert "dyspnea" not in page.content() and "<i>short</i>" in page.inner_text("main")
    page.get_by_label("Breathing").check()
    save()
    expect(page.get_by_text("dyspnea: shortness of breath")).to_be_visible()
    assert "Expert's reason" not in page.inner_text("main")
    agree()
    page.get_by_label("It loses something").check()
    page.get_by_label("Could you say it better").fill("Case 0 finds it hard to breathe.")
    save()
    page.goto(expert)
    save("Approve")
    expect(page.get_by_text("All your answers are saved")).to_be_visible()
    row = json.loads(cli("study", "report", tmp_path / "study.db", "--format", "json")[1])["systems"]["secret-system"][
        "lay"
    ]
    assert (row["faithfulness"], row["comprehension"], row["oversimplified"]) == (4, 1, 1)
    cli("study", "export", tmp_path / "study.db", "-o", tmp_path)
    assert (tmp_path / "reference.1.txt").read_text() == "Case 0 finds it hard to breathe.\n"


def test_twenty_raters_at_once_then_a_kill_lose_nothing(served, tmp_path):
    process, links = served(6, {"a": "Case {} is short of breath."}, "--experts", "20", "--lay", "0", "--overlap", "20")
    with ThreadPoolExecutor(20) as pool:
        pages = list(pool.map(lambda link: rate_all(link, reason=f"private {link}"), links))
    assert httpx.get(links[0] + "x", trust_env=False).status_code == 404
    process.kill()
    assert len(Study(tmp_path / "study.db").ratings()) == 120
    assert not any("private" in page for seen in pages for page in seen)


def test_from_ratings_to_evaluation_and_the_discriminator(served, cli, tiny, tmp_path):
    _, (expert, lay) = served(
        40,
        {"a": "Case {} is short of breath.", "b": "Case {} exhibits respiratory insufficiency."},
        "--experts",
        "1",
        "--lay",
        "1",
    )
    rate_all(expert, reason="=1+1")
    assert "How an expert rated" in rate_all(lay)[0]
    assert "1.000" in cli("study", "report", tmp_path / "study.db")[1]
    assert cli("study", "export", tmp_path / "study.db", "-o", tmp_path)[0] == 0
    assert {
        row["reason"] for row in csv.DictReader((tmp_path / "ratings.csv").read_text("utf-8-sig").splitlines())
    } == {"'=1+1", ""}
    files = (
        "--source",
        tmp_path / "source.txt",
        "--output",
        tmp_path / "reference.0.txt",
        "--reference",
        tmp_path / "reference.0.txt",
    )
    assert json.loads(cli("evaluate", *files, "--metrics", "bleu", "--format", "json")[1])["bleu"] == pytest.approx(100)
    (recipe := tmp_path / "recipe.toml").write_text(f"""
        output = '{tmp_path / "model"}'
        discriminator = {{backbone = '{tiny["bert"]}'}}
        data = {{preferences = ['{tmp_path / "preferences.jsonl"}'], held_out = 0.3}}
        schedule = {{epochs = 10, dense_learning_rate = 0.02}}""")
    assert cli("train", recipe)[0] == 0
    assert json.loads((tmp_path / "model/accuracy.json").read_text())["accuracy"] == 1


def test_a_study_is_never_overwritten_and_a_newer_one_is_named(cli, pairs_file, tmp_path):
    assert [cli("study", "create", tmp_path / "study.db", pairs_file)[0] for _ in range(2)] == [0, 2]
    sqlite3.connect(tmp_path / "study.db").execute("PRAGMA user_version = 9").connection.close()
    assert "has format 9" in cli("study", "report", tmp_path / "study.db")[2]
    assert "not a study" in cli("study", "report", pairs_file)[2]
