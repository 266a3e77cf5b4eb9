"""Scores MATH-500 responses with Math-Verify, for compare-math-verify.

Usage: math_verify_score.py DATASET.jsonl RESPONSES.jsonl
"""

import json
import sys
from functools import cache

from math_verify import parse, verify


def read(path: str) -> list[dict[str, str]]:
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def main(dataset: str, responses: str) -> None:
    solutions = {row["unique_id"]: row["solution"] for row in read(dataset)}
    parse_gold = cache(parse)  # an id may repeat, and its gold need be parsed only once
    rows = read(responses)
    right = sum(
        verify(parse_gold(solutions[row["id"]]), parse(row["response"])) for row in rows
    )
    print(f"Math-Verify: {right} of {len(rows)} right")


if __name__ == "__main__":
    main(*sys.argv[1:])
