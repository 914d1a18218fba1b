"""Tasks that do nothing: for a bdra worker that is allowed this module, and for bare Celery."""

import os

from bdra_db.tasks import Completion
from bdra_worker import runner
from bdra_worker.broker import Broker

runner.KINDS["nothing"] = lambda *_: Completion()
app = Broker(os.environ["BDRA_BROKER"]).app


@app.task(name="bare")
def bare():
    pass
