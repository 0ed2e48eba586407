"""`python -m ja_solver` is the command `ja`."""

from ja_solver.cli import main

main()
