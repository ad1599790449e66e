"""Checks that `ecga evaluate` gives P3's fitness to strings that P3 prints."""

import json

from .instances import Instance, Words
from .optimisers import P3, Optimiser
from .runs import execute

STRINGS = 5
P3_ROUNDING = 1e-6  # It prints six digits.


def output_of(optimiser: Optimiser, arguments: Words, instance: Instance) -> str:
    output = execute(optimiser.program, arguments, instance.site.directory, cap=60)
    if output is None:
        raise ChildProcessError(f"{optimiser.program} did not finish the check")
    return output


def disagreements(ecga: Optimiser, p3: P3, instance: Instance) -> list[str]:
    """Compares strings spread over the improvements of a short run, from the random first on."""
    log = instance.site.directory / "improvements"
    log.unlink(missing_ok=True)
    logging = ("-eval_limit", 5000, "-disable_solution_outfile", 0, "-solution_file", log.name)
    output_of(p3, (*p3.arguments(instance, None), *logging), instance)
    lines = log.read_text().splitlines()
    span = instance.optimum - instance.p3_zero
    found = []
    for index in range(STRINGS):
        scaled, _, string = lines[index * (len(lines) - 1) // (STRINGS - 1)].split()
        theirs = instance.p3_zero + float(scaled) * span
        arguments = ("evaluate", "--backend", "cpu", "--json", "--solution", string, *instance.ecga)
        ours = json.loads(output_of(ecga, arguments, instance))["fitness"]
        if abs(ours - theirs) > P3_ROUNDING * abs(span):
            found.append(f"ecga gives {ours} and P3 {theirs} to {string}")
    return found
