import threading

import pytest


@pytest.fixture
def worker(transactional_db):
    """Does background jobs in threads of the test's own process."""
    from jobs.thread_worker import ThreadWorker

    worker = ThreadWorker()
    thread = threading.Thread(target=worker.run)
    thread.start()
    yield worker
    worker.halt.set()
    thread.join()
