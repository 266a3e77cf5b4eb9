"""Runs a job of data_test.go in the site's data folder, and prints the answer as JSON."""

import json
import sys

import duckdb
import pandas as pd


def records(frame):
    return json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15))


def run(language, code):
    if language == "DuckDB":
        return records(duckdb.sql(code).df())
    printed = []
    exec(code, {"print": printed.append})
    return records(printed[0])


json.dump([run(job["Language"], job["Code"]) for job in json.load(sys.stdin)], sys.stdout)
