"""The two-class support vector machine and its two solvers."""
