"""How often `explain` names the cause of reports that neither its rules nor its weights were fitted to.

Only totals are printed: once a rule is mended for one of these reports, they measure nothing.
"""

import collections
import json
import subprocess
from pathlib import Path

from bench import BASELINE, BINARY, report

CASES = Path(__file__).with_name("held_out_reports.jsonl")


def score(program, cases):
    """By confidence, how many answers there are, and how many of them are right."""
    answers, right = collections.Counter(), collections.Counter()
    for case in cases:
        done = subprocess.run([program, "explain", "--json"], input=case["report"].encode(), stdout=subprocess.PIPE)
        answer = json.loads(done.stdout)
        answers[answer["confidence"]] += 1
        right[answer["confidence"]] += answer["cause"] in case["causes"]
    return answers, right


def report_score(name, program, cases):
    answers, right = score(program, cases)
    share = right.total() / len(cases)
    by_confidence = ", ".join(f"{kind} {right[kind]} of {answers[kind]}" for kind in sorted(answers))
    report(f"{name}, right", f"{right.total()} of {len(cases)}, {share:.1%} ({by_confidence})", "85%", share >= 0.85)
    wrong = sum(answers[kind] - right[kind] for kind in ("certain", "likely"))
    share = wrong / len(cases)
    report(f"{name}, confidently wrong", f"{wrong}, {share:.1%}", "under 5%", share < 0.05)


def run(_folder):
    cases = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()]
    report_score("envresolve", BINARY, cases)
    if BASELINE:
        report_score("baseline", BASELINE, cases)
