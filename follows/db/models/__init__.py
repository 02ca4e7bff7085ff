from follows.db.models.accounts import ApiKey, Attempt, HeldHandle, Link, Portrait, SearchTerm, Session, User
from follows.db.models.base import Base, db
from follows.db.models.graph import MUTUAL, ONE_WAY, ArchivedFollow, Block, Dismissal, Follow, FollowRequest, Notice
from follows.db.models.moderation import AuditEntry, BulkAction, BulkMember, Report, Signal, SignalMember
from follows.db.models.site import Event, HourlyTotal, Job, LogState, Site, UserDay, WorkerLease

__all__ = ["MUTUAL", "ONE_WAY", "ApiKey", "ArchivedFollow", "Attempt", "AuditEntry", "Base", "Block", "BulkAction", "BulkMember", "Dismissal", "Event", "Follow", "FollowRequest", "HeldHandle", "HourlyTotal", "Job", "Link", "LogState", "Notice", "Portrait", "Report", "SearchTerm", "Session", "Signal", "SignalMember", "Site", "User", "UserDay", "WorkerLease", "db"]
