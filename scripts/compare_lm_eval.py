"""The steps of compare-lm-eval that need Python. Runs in lm-eval's environment."""

import json
import pickle
import socket
import string
import sys
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

METRICS = (
    "prompt_level_strict_acc",
    "inst_level_strict_acc",
    "prompt_level_loose_acc",
    "inst_level_loose_acc",
)
DATASET = "datasets/ifeval/input_data.jsonl"


class Answer(NamedTuple):
    reply: str
    verdicts: dict[str, list[bool]]


def convert_punkt(package: Path, nltk_data: Path) -> None:
    """conda-forge has NLTK's sentence model only in a form that NLTK no longer reads."""
    from nltk.tokenize.punkt import save_punkt_params

    tokenizer = pickle.loads(next(package.glob("**/punkt/PY3/english.pickle")).read_bytes())
    folder = nltk_data / "tokenizers/punkt_tab/english"
    folder.mkdir(parents=True)
    save_punkt_params(tokenizer._params, dir=str(folder))


def prepare(rows: Path, count: int, work: Path) -> None:
    """Writes the first rows, and a task that is lm-eval's own but for where it reads them."""
    dataset = work / DATASET
    dataset.parent.mkdir(parents=True)
    dataset.write_bytes(b"".join(rows.read_bytes().splitlines(keepends=True)[:count]))
    task = {
        "include": str(files("lm_eval") / "tasks/ifeval/ifeval.yaml"),
        "task": "local_ifeval",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"train": str(dataset)}},
    }
    (work / "task").mkdir()
    (work / "task/local_ifeval.yaml").write_text(json.dumps(task))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def read_lm_eval(folder: Path) -> dict[str, Answer]:
    (samples,) = folder.glob("*/samples_*.jsonl")
    answers = {}
    for row in map(json.loads, samples.read_bytes().splitlines()):
        verdicts = {m: row[m] if isinstance(row[m], list) else [row[m]] for m in METRICS}
        answers[str(row["doc"]["key"])] = Answer(row["resps"][0][0], verdicts)
    return answers


def read_infercard(folder: Path) -> dict[str, Answer]:
    (samples,) = folder.glob("*/samples.parquet")
    replies = pq.read_table(samples.parent / "replies/ifeval.parquet").to_pylist()
    text = {row["id"]: row["response"] or "" for row in replies}
    return {
        row["id"]: Answer(text[row["id"]], json.loads(row["metrics"]))
        for row in pq.read_table(samples).to_pylist()
    }


def graded_at_random(dataset: Path) -> set[str]:
    """Asked to count a character outside a-z, lm-eval counts a random letter instead."""
    return {
        str(row["key"])
        for row in map(json.loads, dataset.read_bytes().splitlines())
        if any((kwargs.get("letter") or "a") not in string.ascii_letters for kwargs in row["kwargs"])
    }


def passed(answers: dict[str, Answer], metric: str) -> str:
    verdicts = [v for answer in answers.values() for v in answer.verdicts[metric]]
    return f"{sum(verdicts)} of {len(verdicts)}"


def compare(work: Path) -> None:
    theirs, ours = read_lm_eval(work / "lm-eval"), read_infercard(work / "results")
    if theirs.keys() != ours.keys():
        sys.exit(f"Only one tool answered prompts {sorted(theirs.keys() ^ ours.keys())}.")
    print(f"{'Passed':<24}{'lm-eval':>10}{'infercard':>11}")
    for metric in METRICS:
        print(f"{metric:<24}{passed(theirs, metric):>10}{passed(ours, metric):>11}")

    same = [key for key in theirs if theirs[key].reply == ours[key].reply]
    differing = [key for key in same if theirs[key].verdicts != ours[key].verdicts]
    random = graded_at_random(work / DATASET)
    print(f"\nSame reply: {len(same)} of {len(theirs)} prompts")
    print(f"Same verdicts on all four metrics: {len(same) - len(differing)} of those {len(same)}")
    for key in differing:
        print(f"Prompt {key} differs" + (", as lm-eval counts a random letter there" if key in random else ""))
        for metric in METRICS:
            if theirs[key].verdicts[metric] != ours[key].verdicts[metric]:
                print(f"  {metric}: lm-eval {theirs[key].verdicts[metric]}, infercard {ours[key].verdicts[metric]}")
    if not set(same) - random:
        sys.exit("No reply was the same, so nothing was compared.")
    if set(differing) - random:
        sys.exit("The verdicts differ.")


def main() -> None:
    match sys.argv[1:]:
        case ["punkt", package, nltk_data]:
            convert_punkt(Path(package), Path(nltk_data))
        case ["prepare", rows, count, work]:
            prepare(Path(rows), int(count), Path(work))
        case ["port"]:
            print(free_port())
        case ["compare", work]:
            compare(Path(work))
        case _:
            sys.exit("Run scripts/compare-lm-eval instead.")


if __name__ == "__main__":
    main()
