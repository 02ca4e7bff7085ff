"""Every table. Importing this package registers them all, which migrations rely on."""

from follows.db.models.accounts import (
    ApiKey,
    Attempt,
    DeletedExternalId,
    HeldHandle,
    Link,
    Portrait,
    SearchTerm,
    Session,
    User,
    WithheldValue,
)
from follows.db.models.base import Base, db
from follows.db.models.graph import (
    MUTUAL,
    ONE_WAY,
    ArchivedFollow,
    Bell,
    Block,
    Dismissal,
    Follow,
    FollowRequest,
    Mute,
    Notice,
)
from follows.db.models.moderation import (
    AuditEntry,
    BulkAction,
    BulkMember,
    Report,
    Signal,
    SignalMember,
)
from follows.db.models.site import (
    Event,
    HourlyTotal,
    Job,
    LogState,
    SiteState,
    UnfinishedImport,
    UserDay,
    WorkerLease,
)
from follows.db.models.webhooks import Webhook
