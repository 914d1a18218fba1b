"""Take a form and its file from a request."""

import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from bdra.errors import InputError
from bdra_scheduler.web import limits
from bdra_scheduler.web.folder import Upload
from bdra_scheduler.web.options import Fields
from bdra_scheduler.web.site import site_of


@contextlib.asynccontextmanager
async def form_of(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=10, max_fields=limits.FORM_FIELDS) as form:
        yield form


def fields_of(items: Iterable[tuple[str, Any]]) -> Fields:
    fields: Fields = defaultdict(list)
    for name, value in items:
        if isinstance(value, str) and value.strip():
            fields[name].append(value)
    return dict(fields)


async def stored_upload(request: Request) -> Upload:
    """The form's one file, with its other fields."""
    site = site_of(request)
    site.check_readers()
    async with form_of(request) as form:
        files = [(name, each) for name, each in form.multi_items() if isinstance(each, UploadFile)]
        if [name for name, _ in files] != ["file"] or not (file := files[0][1]).filename:
            raise InputError(
                'Choose one file that holds a table, and send it as "file".', kind="no-file"
            )
        upload = await run_in_threadpool(site.folder.add_upload, file.filename, file.file)
        return upload.model_copy(update={"fields": fields_of(form.multi_items())})
