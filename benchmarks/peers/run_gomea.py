"""Runs the GOMEA library to the optimum: `SEED trap LENGTH` or `SEED cut GRAPH BEST_CUT`.

Prints the CPU seconds that starting Python took, then the evaluations. Only the library's compiled
black-box functions are offered, because one written in Python would take most of the time.
"""

import importlib
import sys
import time


def main(seed: str, kind: str, *details: str) -> None:
    gomea = importlib.import_module("gomea")
    print(time.process_time())
    if kind == "trap":
        fitness = gomea.fitness.DeceptiveTrapFunctionBBO(int(details[0]), 5)
    else:
        fitness = gomea.fitness.MaxCutBBO(*details)
    tree = gomea.linkage.LinkageTree()  # The optimiser points at it, but does not keep it alive.
    optimiser = gomea.DiscreteGOMEA(fitness=fitness, linkage_model=tree, random_seed=int(seed))
    result = optimiser.run()
    if result["best_obj_val"][-1] != fitness.value_to_reach:
        sys.exit(f"GOMEA ended at {result['best_obj_val'][-1]}, not {fitness.value_to_reach}")
    print(round(result["evaluations"][-1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
