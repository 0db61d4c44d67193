"""How long gate 1 takes on a script.

The first call loads V8, the compiler and the catalogue. The rest are warm: each script in the sample is
verified once, so none is helped by having been seen. The sample is the working scripts and mistakes of
tests/script/cases. Larger scripts are working ones joined together, each in its own block, up to the limit
for generated scripts, ten times that, and the limit for a person's own.
CPU time includes V8's threads.
"""

import statistics
import time
from itertools import cycle

import psutil

from codegen.script import MAX_SCRIPT_CHARACTERS, verify_script, warm
from tests.script.case_files import MISTAKES, OPTIONS, WORKING

SIZES = {4000: 20, 40_000: 5, MAX_SCRIPT_CHARACTERS: 2}


def timed(action, *arguments, **keywords):
    wall, cpu = time.perf_counter(), time.process_time()
    action(*arguments, **keywords)
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def joined(parts, size):
    code = ""
    while len(code) + len(part := f"{{\n{next(parts)}}}\n") <= size:
        code += part
    return code


def report(name, timings):
    wall, cpu = zip(*timings, strict=True)
    print(
        f"{name:<30}{len(wall):>6}{statistics.median(wall):>11.1f}{max(wall):>10.1f}{statistics.median(cpu):>12.1f}"
    )


def main():
    print(f"{'scripts':<30}{'count':>6}{'median ms':>11}{'worst ms':>10}{'median CPU':>12}")
    report("first call", [timed(warm)])
    report("working", [timed(verify_script, code, OPTIONS) for code in WORKING])
    report("mistakes", [timed(verify_script, code, OPTIONS) for *_, code in MISTAKES])
    parts = cycle(WORKING)
    for size, count in SIZES.items():
        scripts = [joined(parts, size) for _ in range(count)]
        report(
            f"up to {size} characters",
            [timed(verify_script, code, OPTIONS, strict=False) for code in scripts],
        )
    print(f"resident memory: {psutil.Process().memory_info().rss / 2**20:.0f} MB")


if __name__ == "__main__":
    main()
