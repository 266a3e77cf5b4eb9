"""Opens every Parquet file under a folder with DuckDB and pandas, and recomputes each run's figures."""

import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

RANKS = (50, 90, 95, 99)


def recompute(run: Path) -> int:
    requests, gaps = (pd.read_parquet(run / f"{name}.parquet") for name in ("requests", "gaps"))
    compared = 0
    for level in pd.read_parquet(run / "levels.parquet").to_dict("records"):
        own = requests[requests.level_id == level["level_id"]]
        timed = own[(own.phase == "window") & (own.outcome == "ok")]
        buckets = gaps[gaps.level_id == level["level_id"]]
        # Where a reply came in bunches, the chunks that came with its first took no time of their own.
        is_bunched = timed.bunched_chunks >= 0.4 * (timed.chunks - 1)
        early = timed.early_chunks.fillna(0).where(is_bunched, 0)
        later_tokens = timed.output_tokens - 1 - early * timed.output_tokens / timed.chunks
        later_tokens = np.minimum(later_tokens, timed.output_tokens - timed.early_words.fillna(0))
        delays = {
            "ttft": timed.first_us - timed.scheduled_us,
            "e2e": timed.last_us - timed.scheduled_us,
            "tpot": ((timed.last_us - timed.first_us) / later_tokens)[later_tokens > 0],
            "itl": np.repeat(buckets.upper_us, buckets["count"]),
        }
        for name, micros in delays.items():
            stored = [level[f"{name}_p{rank}_ms"] for rank in RANKS]
            np.testing.assert_allclose(stored, np.percentile(micros, RANKS) / 1000, rtol=1e-9, err_msg=name)
            compared += len(RANKS)
        assert buckets["count"].sum() == (timed.chunks - 1).sum()
    return compared


def main(root: Path) -> None:
    for path in root.rglob("*.parquet"):
        assert len(duckdb.read_parquet(str(path)).fetchall()) == len(pd.read_parquet(path)), path
    print(sum(recompute(path.parent) for path in root.rglob("requests.parquet")))


main(Path(sys.argv[1]))
