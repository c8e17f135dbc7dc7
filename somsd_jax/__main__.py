"""The `somsd` program."""

import gc

from ._base.interrupts import stop_on_interrupts


def run() -> int:
    stop_on_interrupts()
    # The imports make many objects and little garbage. Searching them, then and at exit, is a quarter of a short run.
    gc.set_threshold(200_000)
    from ._cli import main

    try:
        return main(is_program=True)
    finally:
        gc.freeze()


if __name__ == "__main__":
    raise SystemExit(run())
