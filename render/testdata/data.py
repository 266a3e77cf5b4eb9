"""Runs a job of data_test.go in the site's data folder, and prints the answer as JSON."""

import json
import sys

import duckdb


def records(frame):
    return json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15))


def run(language, code):
    if language == "DuckDB":
        return records(duckdb.sql(code).df())
    printed = []
    exec(code, {"print": printed.append})  # noqa: S102 (running the page's snippet is the test)
    return records(printed[0])


json.dump([run(job["Language"], job["Code"]) for job in json.load(sys.stdin)], sys.stdout)
