"""Many jobs at once, on this machine's cores or on a Dask cluster.

`files` and `sweeps` turn a request into jobs. `runner` skips those that the journal has, and hands the others to
threads, here (`workers`) or on Dask's workers (`cluster`). Either way a thread has a child process do the job.
"""

from ja_solver.batch.files import aggregate_files
from ja_solver.batch.files_result import Batch
from ja_solver.batch.sweeps import sweep
from ja_solver.batch.sweeps_result import Sweep

__all__ = ["Batch", "Sweep", "aggregate_files", "sweep"]
