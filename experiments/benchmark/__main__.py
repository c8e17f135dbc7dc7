"""Each part writes a table, benchmark-PART.csv. Run them alone on the machine."""

import argparse
from pathlib import Path

import jax
import pandas as pd

from somsd_jax import plots

from ..common import FIGURES, with_origin
from . import agreement, device, growth, peers, speed, trainer, waits, wide
from .timing import Options

PARTS = {
    "speed": speed.training,
    "daily": speed.daily_work,
    "scan": trainer.scan,
    "waits": waits.waits,
    "agreement": agreement.agreement,
    "device": device.check,
    "peers": peers.compare,
    "wide": wide.vectors,
    "files": growth.real_files,
    "scale": growth.scale,
    "memory": growth.memory,
    "indices": growth.index_cost,
    "scaling": growth.stacks,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m experiments.benchmark", description=__doc__)
    add = parser.add_argument
    add("--only", choices=PARTS, action="append", help="may be repeated (default: all)")
    add("--real", type=Path, metavar="FOLDER", help="the folder of real data sets (default: left out)")
    add("--somsd", type=Path, metavar="FILE", help="the authors' program, beside its initsom (default: left out)")
    add("--against", metavar="COMMIT", help="an earlier commit, on which `waits` runs too")
    add("--out", type=Path, default=FIGURES, metavar="FOLDER", help="default: figures")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in arguments.only or PARTS:
        table = pd.DataFrame(PARTS[name](Options(arguments.real, arguments.somsd, arguments.against)))
        if table.empty:
            print(f"{name}: left out, as it needs --real\n")
            continue
        print(table.to_string(index=False, float_format="{:.3g}".format), end="\n\n", flush=True)
        table = with_origin(table).assign(jax=jax.__version__, device=jax.devices()[0].device_kind)
        table.to_csv(arguments.out / f"benchmark-{name}.csv", index=False, float_format="%.4g")
        if name == "peers":
            plots.save(peers.draw(table), arguments.out / "benchmark-peers.png", dpi=110)


if __name__ == "__main__":
    main()
