"""The Celery application."""

import billiard.pool
from celery import Celery
from django.conf import settings

from apps.worker.tasks import SCHEDULE

# A Redis that takes longer than this to answer counts as away.
REDIS_SECONDS = 5

# At shutdown a process waits for its last result to be read, which Celery may never do. No result matters
# here, so wait ten tenths of a second rather than 300.
billiard.pool.GUARANTEE_MESSAGE_CONSUMPTION_RETRY_LIMIT = 10

# Celery's Django fix-up would close the connection to the database after each task.
app = Celery("benchsite", fixups=[])
app.set_default()
app.conf.update(
    broker_url=settings.REDIS_URL,
    broker_transport_options={
        "global_keyprefix": "benchsite:",
        "socket_timeout": REDIS_SECONDS,
        "socket_connect_timeout": REDIS_SECONDS,
        "socket_keepalive": True,
        "max_retries": 0,
    },
    # A worker waits for Redis for ever. A message that can't be sent is dropped: the sweep makes up for it.
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_publish_retry=False,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    # A busy host may take longer than the default of 4 seconds to start a process.
    worker_proc_alive_timeout=60,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    beat_schedule=SCHEDULE,
    # Keeps no file. Each worker has its own beat, which is safe as every task may run twice.
    beat_scheduler="celery.beat:Scheduler",
)
