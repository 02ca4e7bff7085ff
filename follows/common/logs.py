import logging
from contextvars import ContextVar

request_id: ContextVar[str] = ContextVar("request_id", default="-")

log = logging.getLogger("follows")


def configure() -> None:
    """Log to standard error, unless the hosting program has set up logging itself."""
    if log.hasHandlers():
        return
    handler = logging.StreamHandler()
    handler.addFilter(_add_request_id)
    handler.setFormatter(
        logging.Formatter("%(asctime)s %(levelname)s [%(process)d %(request_id)s] %(message)s")
    )
    log.addHandler(handler)
    log.setLevel(logging.INFO)


def _add_request_id(record: logging.LogRecord) -> bool:
    record.request_id = request_id.get()
    return True


class Outage:
    """Logs the start and the end of a fault, and none of the failures between."""

    def __init__(self, service: str) -> None:
        self.service = service
        self.ongoing = False
        self._logged = False

    def begin(self, cause: BaseException) -> None:
        if not (self.ongoing and self._logged):
            # A server starts with its log turned down, and must still tell of a fault that lasts.
            self.ongoing, self._logged = True, log.isEnabledFor(logging.WARNING)
            log.warning("%s is unavailable: %s", self.service, first_line(cause))

    def end(self) -> None:
        if self.ongoing:
            self.ongoing = False
            log.info("%s is back", self.service)


def first_line(error: BaseException) -> str:
    """Later lines of a driver's message can quote the values of a row."""
    return str(error).partition("\n")[0] or type(error).__name__


def root_cause(error: BaseException) -> BaseException:
    return root_cause(error.__cause__) if error.__cause__ else error
