from flask import Blueprint, Response

from follows.store import jobs
from follows.web.api import schemas
from follows.web.api.decorator import api
from follows.web.responses import respond

bp = Blueprint("jobs", __name__)


@bp.get("/jobs/<token>")
@api("anyone", replies={200: schemas.Job}, scope="nothing")
def show(token: str) -> Response:
    """The progress of background work.

    The address is the permission, as the account that asked may be gone.
    """
    return respond(
        schemas.job(jobs.progress(token)), page="jobs/job.html", partial="jobs/_progress.html"
    )
