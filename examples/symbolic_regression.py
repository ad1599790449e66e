"""Finds the law of gravity in noisy measurements. It needs scikit-learn."""

import numpy as np
from sklearn.model_selection import train_test_split

import ecga

rng = np.random.default_rng(1)
rows = rng.uniform(1, 5, (500, 3))  # Two masses, and their distance.
force = 6.674 * rows[:, 0] * rows[:, 1] / rows[:, 2] ** 2 + rng.normal(0, 0.1, len(rows))
train, test, train_force, test_force = train_test_split(rows, force, random_state=1)

regressor = ecga.SymbolicRegressor(functions="+,-,*,/", max_generations=50, random_state=1)
regressor.fit(train, train_force)
print("force =", regressor.formula_)
print(f"held-out R2 {regressor.score(test, test_force):.4f}")
