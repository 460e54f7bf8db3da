"""Where a run's tasks go."""

from collections.abc import Iterator
from contextlib import contextmanager

from sparsecoda.extras import require_extra
from sparsecoda.selection.parallel import Progress, Workers, one_blas_thread
from sparsecoda.settings import Settings


@contextmanager
def workers_for(settings: Settings, progress: Progress | None) -> Iterator[Workers]:
    """The workers of one run: this machine's cores, or those of a Dask cluster."""
    progress = None if settings.quiet else progress
    with one_blas_thread:
        if settings.scheduler is None:
            yield Workers(settings.jobs or -1, progress)
            return
        require_extra("distributed", "dask", "--scheduler")
        from sparsecoda.selection.cluster import connect

        with connect(settings.scheduler, progress) as workers:
            yield workers
