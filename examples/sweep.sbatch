#!/usr/bin/env bash
# One sweep as a Slurm job array. From the project's root: sbatch examples/sweep.sbatch
# Submit it again after a time limit or a lost node, and it makes only the missing runs.
#SBATCH --job-name=ecga-sweep
#SBATCH --array=1-8
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --time=01:00:00
set -euo pipefail

# The count is written out, since it must stay the same when only some tasks are submitted again.
exec build/ecga sweep --config examples/sweep.cfg --shard "${SLURM_ARRAY_TASK_ID}/8" --out study "$@"
