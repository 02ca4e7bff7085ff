from follows import errors

_STATUSES = {
    errors.Malformed: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Gone: 410,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.TooMany: 429,
}


def status_of(problem: errors.Problem) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(problem, kind)), 503)
