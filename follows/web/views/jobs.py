from flask import Blueprint, Response

from follows.store import jobs
from follows.web import shapes
from follows.web.endpoints import api
from follows.web.responding import respond

bp = Blueprint("jobs", __name__)


@bp.get("/jobs/<token>")
@api("anyone", replies={200: shapes.Job})
def show(token: str) -> Response:
    """The progress of background work.

    The address is the permission, as the account that asked may be gone.
    """
    return respond(
        shapes.job(jobs.progress(token)), page="jobs/job.html", partial="jobs/_progress.html"
    )
