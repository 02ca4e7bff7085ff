BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE api_keys (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest VARCHAR(64) NOT NULL, 
	name VARCHAR(100) NOT NULL, 
	user_id INTEGER, 
	created_at INTEGER NOT NULL, 
	CONSTRAINT uq_api_keys_digest UNIQUE (digest), 
	CONSTRAINT fk_api_keys_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "api_keys" VALUES(1,'846021846a6de93ef6decd1cb19bc39aadc179753d8db8a0d07317c521188742','app',NULL,1798186699);
INSERT INTO "api_keys" VALUES(2,'66e8b3e5f1bf64a1eb56cd1b6ead5ee9fae1d7a1cfe57649a262253df880ea0c','phone',1,1798186699);
CREATE TABLE archived_follows (
	id INTEGER NOT NULL, 
	follower_id INTEGER NOT NULL, 
	followee_id INTEGER NOT NULL, 
	created_at INTEGER NOT NULL, 
	CONSTRAINT pk_archived_follows PRIMARY KEY (id), 
	CONSTRAINT uq_archived_follows_follower_id_followee_id UNIQUE (follower_id, followee_id), 
	CONSTRAINT fk_archived_follows_follower_id FOREIGN KEY(follower_id) REFERENCES users (id), 
	CONSTRAINT fk_archived_follows_followee_id FOREIGN KEY(followee_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "archived_follows" VALUES(2,4,1,1798186699);
CREATE TABLE attempts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	bucket VARCHAR(64) NOT NULL, 
	expires_at INTEGER NOT NULL
);
INSERT INTO "attempts" VALUES(1,'7c73dcbb71ebaf2e9c547735ea61b1c0',1798190299);
INSERT INTO "attempts" VALUES(2,'ee759d53d6deb6e5fd5d74c8ebea0681',1798273099);
INSERT INTO "attempts" VALUES(3,'b9f0dbdc27edcbd6c88967a3a2bb5689',1798273099);
INSERT INTO "attempts" VALUES(4,'8e427b4164c2493e24bff7e75c437857',1798273099);
INSERT INTO "attempts" VALUES(5,'72f541d31f49f3713883762c3cd93663',1798273099);
INSERT INTO "attempts" VALUES(6,'20804e9063da3d048b3aabd30d313240',1798273099);
INSERT INTO "attempts" VALUES(7,'20804e9063da3d048b3aabd30d313240',1798273099);
INSERT INTO "attempts" VALUES(8,'b3e985593e8901417ab3a657bdd0ddd0',1798273099);
INSERT INTO "attempts" VALUES(9,'39841e78ee37ac62aa17a58ef83c25a9',1798273099);
INSERT INTO "attempts" VALUES(10,'a33361509ef348cd06868ff66ca597a3',1798273099);
CREATE TABLE audit_log (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	actor_id INTEGER, 
	actor VARCHAR(120) NOT NULL, 
	action VARCHAR(32) NOT NULL, 
	user_id INTEGER, 
	bulk_id INTEGER, 
	detail VARCHAR(500) NOT NULL, 
	reason VARCHAR(1000) NOT NULL, 
	created_at INTEGER NOT NULL
);
INSERT INTO "audit_log" VALUES(1,NULL,'command line','grant-role',8,NULL,'admin','',1798186699);
INSERT INTO "audit_log" VALUES(2,8,'','restrict',5,NULL,'','Reported three times.',1798186699);
INSERT INTO "audit_log" VALUES(3,8,'','suspend',NULL,1,'1','A made-up account.',1798186699);
INSERT INTO "audit_log" VALUES(4,NULL,'command line','create-key',NULL,NULL,'app','',1798186699);
CREATE TABLE blocks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	blocker_id INTEGER NOT NULL, 
	blocked_id INTEGER NOT NULL, 
	created_at INTEGER NOT NULL, 
	CONSTRAINT uq_blocks_blocker_id_blocked_id UNIQUE (blocker_id, blocked_id), 
	CONSTRAINT fk_blocks_blocker_id FOREIGN KEY(blocker_id) REFERENCES users (id), 
	CONSTRAINT fk_blocks_blocked_id FOREIGN KEY(blocked_id) REFERENCES users (id)
);
INSERT INTO "blocks" VALUES(1,1,5,1798186699);
CREATE TABLE bulk_actions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	action VARCHAR(32) NOT NULL, 
	state VARCHAR(32) DEFAULT 'preview' NOT NULL, 
	actor_id INTEGER NOT NULL, 
	actor_role VARCHAR(32) NOT NULL, 
	left_out INTEGER DEFAULT 0 NOT NULL, 
	job VARCHAR(32), 
	created_at INTEGER NOT NULL
);
INSERT INTO "bulk_actions" VALUES(1,'suspend','done',8,'admin',0,'d53f3c23254dd5c0d15977ed9d3324f6',1798186699);
CREATE TABLE bulk_members (
	bulk_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	state VARCHAR(32) DEFAULT 'pending' NOT NULL, 
	CONSTRAINT pk_bulk_members PRIMARY KEY (bulk_id, user_id), 
	CONSTRAINT fk_bulk_members_bulk_id FOREIGN KEY(bulk_id) REFERENCES bulk_actions (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "bulk_members" VALUES(1,4,'settled');
CREATE TABLE dismissed_suggestions (
	user_id INTEGER NOT NULL, 
	suggested_id INTEGER NOT NULL, 
	CONSTRAINT pk_dismissed_suggestions PRIMARY KEY (user_id, suggested_id), 
	CONSTRAINT fk_dismissed_suggestions_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_dismissed_suggestions_suggested_id FOREIGN KEY(suggested_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "dismissed_suggestions" VALUES(1,6);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	position INTEGER, 
	stamp INTEGER, 
	type VARCHAR(32) NOT NULL, 
	user_id INTEGER, 
	other_id INTEGER, 
	reason VARCHAR(32), 
	created_at INTEGER NOT NULL, 
	CONSTRAINT uq_events_position UNIQUE (position)
);
INSERT INTO "events" VALUES(1,1,21333519228764,'user.created',1,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(2,2,21333519228764,'user.created',2,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(3,3,21333519228764,'user.created',3,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(4,4,21333519228764,'user.created',4,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(5,5,21333519228764,'user.created',5,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(6,6,21333519228764,'user.created',6,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(7,7,21333519228764,'user.created',7,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(8,8,21333519228764,'user.created',8,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(9,9,21333519228764,'follow.created',2,1,'follow',1798186699);
INSERT INTO "events" VALUES(10,10,21333519228764,'follow.created',4,1,'follow',1798186699);
INSERT INTO "events" VALUES(11,11,21333519228764,'follow.created',3,1,'follow',1798186699);
INSERT INTO "events" VALUES(12,12,21333519228764,'follow.created',7,1,'follow',1798186699);
INSERT INTO "events" VALUES(13,13,21333519228764,'follow.created',1,2,'follow',1798186699);
INSERT INTO "events" VALUES(14,14,21333519228764,'request.created',1,3,'follow',1798186699);
INSERT INTO "events" VALUES(15,15,21333519228764,'user.updated',1,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(16,16,21333519228764,'user.updated',6,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(17,17,21333519228764,'block.created',1,5,NULL,1798186699);
INSERT INTO "events" VALUES(18,18,21333519228764,'user.deleted',7,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(19,19,21333519228764,'follow.deleted',7,1,'deletion',1798186699);
INSERT INTO "events" VALUES(20,20,21333519228764,'user.updated',5,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(21,21,21333519228764,'user.suspended',4,NULL,NULL,1798186699);
INSERT INTO "events" VALUES(22,22,21333519228764,'follow.deleted',4,1,'suspension',1798186699);
CREATE TABLE follow_requests (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	follower_id INTEGER NOT NULL, 
	followee_id INTEGER NOT NULL, 
	created_at INTEGER NOT NULL, 
	CONSTRAINT uq_follow_requests_follower_id_followee_id UNIQUE (follower_id, followee_id), 
	CONSTRAINT fk_follow_requests_follower_id FOREIGN KEY(follower_id) REFERENCES users (id), 
	CONSTRAINT fk_follow_requests_followee_id FOREIGN KEY(followee_id) REFERENCES users (id)
);
INSERT INTO "follow_requests" VALUES(1,1,3,1798186699);
CREATE TABLE follows (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	follower_id INTEGER NOT NULL, 
	followee_id INTEGER NOT NULL, 
	created_at INTEGER NOT NULL, 
	state SMALLINT NOT NULL, 
	CONSTRAINT ck_follows_not_self CHECK (follower_id <> followee_id), 
	CONSTRAINT fk_follows_follower_id FOREIGN KEY(follower_id) REFERENCES users (id), 
	CONSTRAINT fk_follows_followee_id FOREIGN KEY(followee_id) REFERENCES users (id)
);
INSERT INTO "follows" VALUES(1,2,1,1798186699,2);
INSERT INTO "follows" VALUES(3,3,1,1798186699,1);
INSERT INTO "follows" VALUES(5,1,2,1798186699,2);
CREATE TABLE held_handles (
	handle VARCHAR(30) NOT NULL, 
	user_id INTEGER NOT NULL, 
	external_id VARCHAR(255), 
	expires_at INTEGER NOT NULL, 
	CONSTRAINT pk_held_handles PRIMARY KEY (handle), 
	CONSTRAINT fk_held_handles_user_id FOREIGN KEY(user_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "held_handles" VALUES('frank',6,NULL,1800778699);
INSERT INTO "held_handles" VALUES('grace',7,NULL,1800778699);
CREATE TABLE hourly_totals (
	hour INTEGER NOT NULL, 
	sign_ups INTEGER DEFAULT 0 NOT NULL, 
	follows INTEGER DEFAULT 0 NOT NULL, 
	unfollows INTEGER DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_hourly_totals PRIMARY KEY (hour)
)
 WITHOUT ROWID

;
INSERT INTO "hourly_totals" VALUES(499496,8,5,0);
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	token VARCHAR(32) NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	subject_id INTEGER NOT NULL, 
	done INTEGER DEFAULT 0 NOT NULL, 
	total INTEGER DEFAULT 0 NOT NULL, 
	created_at INTEGER NOT NULL, 
	finished_at INTEGER, 
	CONSTRAINT uq_jobs_token UNIQUE (token)
);
INSERT INTO "jobs" VALUES(1,'22f7b321b7d68dd4b7b0f7be9801ce67','settle',7,1,1,1798186699,1798186699);
INSERT INTO "jobs" VALUES(2,'d53f3c23254dd5c0d15977ed9d3324f6','bulk-action',1,2,2,1798186699,1798186699);
CREATE TABLE links (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest VARCHAR(64) NOT NULL, 
	purpose VARCHAR(32) NOT NULL, 
	user_id INTEGER, 
	key_id INTEGER, 
	expires_at INTEGER NOT NULL, 
	CONSTRAINT uq_links_digest UNIQUE (digest), 
	CONSTRAINT fk_links_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_links_key_id FOREIGN KEY(key_id) REFERENCES api_keys (id) ON DELETE CASCADE
);
INSERT INTO "links" VALUES(1,'6e5e4de2b8f6a168128442e5a2be3654618e8b10cd8ad97f1525b4b80423c2d4','sign-in',2,NULL,1798187299);
CREATE TABLE log_state (
	id INTEGER NOT NULL, 
	head INTEGER DEFAULT 0 NOT NULL, 
	oldest INTEGER DEFAULT 0 NOT NULL, 
	tallied INTEGER DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_log_state PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "log_state" VALUES(1,22,0,22);
CREATE TABLE notices (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	actor_id INTEGER NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	hidden BOOLEAN DEFAULT 0 NOT NULL, 
	created_at INTEGER NOT NULL, 
	CONSTRAINT fk_notices_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_notices_actor_id FOREIGN KEY(actor_id) REFERENCES users (id)
);
INSERT INTO "notices" VALUES(1,1,2,'follow',0,1798186699);
INSERT INTO "notices" VALUES(2,1,4,'follow',0,1798186699);
INSERT INTO "notices" VALUES(3,1,3,'follow',0,1798186699);
INSERT INTO "notices" VALUES(5,2,1,'follow',0,1798186699);
INSERT INTO "notices" VALUES(6,3,1,'request',0,1798186699);
CREATE TABLE portraits (
	user_id INTEGER NOT NULL, 
	image BLOB NOT NULL, 
	CONSTRAINT pk_portraits PRIMARY KEY (user_id), 
	CONSTRAINT fk_portraits_user_id FOREIGN KEY(user_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "portraits" VALUES(1,X'52494646C00000005745425056503820B40000003011009D012A000100013E5128924723A2A1A1202800700A09696EE176B11EDC00001696C9C87BED9390F7DB2721EFB64E43DF6C9C87BED9390F7DB2721EFB64E43DF6C9C87BED9390F7DB2721EFB64E43DF6C9C87BED9390F7DB2721EFB64E43DF6C9C87BED9390F7DB2721EFB64E43DF6C9C87BED9390F7DB2721EFB64E43DF6C9C87BED9390F7DB2721EFB64E43DF6AC000FEFF6A96FFFD44441492C3FFFFAF47FF9E8FFF3D1FE70000000000000000000000');
CREATE TABLE reports (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	reporter_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	category VARCHAR(32) NOT NULL, 
	comment VARCHAR(1000) NOT NULL, 
	status VARCHAR(32) DEFAULT 'open' NOT NULL, 
	created_at INTEGER NOT NULL, 
	handle VARCHAR(30) NOT NULL, 
	name VARCHAR(100) NOT NULL, 
	bio VARCHAR(500) NOT NULL, 
	portrait BLOB, 
	CONSTRAINT fk_reports_reporter_id FOREIGN KEY(reporter_id) REFERENCES users (id), 
	CONSTRAINT fk_reports_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "reports" VALUES(1,2,5,'spam','Sells followers.','open',1798186699,'eve','Eve','',NULL);
INSERT INTO "reports" VALUES(2,3,5,'spam','Sells followers.','open',1798186699,'eve','Eve','',NULL);
INSERT INTO "reports" VALUES(3,6,5,'spam','Sells followers.','open',1798186699,'eve','Eve','',NULL);
CREATE TABLE search_terms (
	term VARCHAR(30) NOT NULL, 
	user_id INTEGER NOT NULL, 
	CONSTRAINT pk_search_terms PRIMARY KEY (term, user_id), 
	CONSTRAINT fk_search_terms_user_id FOREIGN KEY(user_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "search_terms" VALUES('alice',1);
INSERT INTO "search_terms" VALUES('bob',2);
INSERT INTO "search_terms" VALUES('li',2);
INSERT INTO "search_terms" VALUES('oneil',2);
INSERT INTO "search_terms" VALUES('seedling',2);
INSERT INTO "search_terms" VALUES('carol',3);
INSERT INTO "search_terms" VALUES('dan',4);
INSERT INTO "search_terms" VALUES('eve',5);
INSERT INTO "search_terms" VALUES('frank',6);
INSERT INTO "search_terms" VALUES('franklin',6);
INSERT INTO "search_terms" VALUES('admin',8);
CREATE TABLE sessions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest VARCHAR(64) NOT NULL, 
	user_id INTEGER NOT NULL, 
	key_id INTEGER, 
	expires_at INTEGER NOT NULL, 
	CONSTRAINT uq_sessions_digest UNIQUE (digest), 
	CONSTRAINT fk_sessions_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_sessions_key_id FOREIGN KEY(key_id) REFERENCES api_keys (id) ON DELETE CASCADE
);
INSERT INTO "sessions" VALUES(1,'1e2a3c8d2de9f5d9ca65df9b91db7726ad47fd7aa19a6af3be7142958197c437',1,NULL,1800778699);
CREATE TABLE signal_members (
	signal_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	evidence VARCHAR(200) NOT NULL, 
	CONSTRAINT pk_signal_members PRIMARY KEY (signal_id, user_id), 
	CONSTRAINT fk_signal_members_signal_id FOREIGN KEY(signal_id) REFERENCES signals (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "signal_members" VALUES(1,5,'Reported by 3 people');
CREATE TABLE signals (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	topic VARCHAR(64) NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	evidence TEXT NOT NULL, 
	found_at INTEGER NOT NULL, 
	CONSTRAINT uq_signals_topic UNIQUE (topic)
);
INSERT INTO "signals" VALUES(1,'complaints','complaints','{"summary":"Blocked by 5 or more people in a week, or reported by 3 or more.","target_ids":[]}',1798186699);
CREATE TABLE site (
	id INTEGER NOT NULL, 
	cache_id VARCHAR(32) NOT NULL, 
	secret_key VARCHAR(64) NOT NULL, 
	sign_ups_open BOOLEAN DEFAULT 1 NOT NULL, 
	turns INTEGER DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_site PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "site" VALUES(1,'257876d2f5c1','b7621bb7487d2eea92c6aabaad39e457d5f6986e9559c68254bfd1b4e8342245',1,3);
CREATE TABLE unfinished_imports (
	fingerprint VARCHAR(64) NOT NULL, 
	users_done INTEGER DEFAULT 0 NOT NULL, 
	follows_done INTEGER DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_unfinished_imports PRIMARY KEY (fingerprint)
)
 WITHOUT ROWID

;
INSERT INTO "unfinished_imports" VALUES('0000000000000000000000000000000000000000000000000000000000000000',0,0);
CREATE TABLE user_days (
	user_id INTEGER NOT NULL, 
	day INTEGER NOT NULL, 
	followers_change INTEGER DEFAULT 0 NOT NULL, 
	follows INTEGER DEFAULT 0 NOT NULL, 
	unfollows INTEGER DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_user_days PRIMARY KEY (user_id, day)
)
 WITHOUT ROWID

;
INSERT INTO "user_days" VALUES(1,20812,2,1,0);
INSERT INTO "user_days" VALUES(2,20812,1,1,0);
INSERT INTO "user_days" VALUES(3,20812,0,1,0);
INSERT INTO "user_days" VALUES(4,20812,0,1,0);
INSERT INTO "user_days" VALUES(7,20812,0,1,0);
CREATE TABLE users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	handle VARCHAR(30), 
	name VARCHAR(100) NOT NULL, 
	bio VARCHAR(500) DEFAULT '' NOT NULL, 
	portrait_url VARCHAR(500), 
	external_id VARCHAR(255), 
	private BOOLEAN DEFAULT 0 NOT NULL, 
	hide_lists BOOLEAN DEFAULT 0 NOT NULL, 
	role VARCHAR(32) DEFAULT 'user' NOT NULL, 
	status VARCHAR(32) DEFAULT 'active' NOT NULL, 
	restricted BOOLEAN DEFAULT 0 NOT NULL, 
	password_hash VARCHAR(255), 
	recovery_digest VARCHAR(64), 
	last_seen_notice_id INTEGER DEFAULT 0 NOT NULL, 
	created_at INTEGER NOT NULL, 
	followers_count INTEGER DEFAULT 0 NOT NULL, 
	following_count INTEGER DEFAULT 0 NOT NULL, 
	mutuals_count INTEGER DEFAULT 0 NOT NULL, 
	version INTEGER DEFAULT 0 NOT NULL, 
	CONSTRAINT uq_users_handle UNIQUE (handle), 
	CONSTRAINT uq_users_external_id UNIQUE (external_id)
);
INSERT INTO "users" VALUES(1,'alice','Alice','','/users/1/portrait?v=3d425321b4fa',NULL,0,0,'user','active',0,'$argon2id$v=19$m=19456,t=2,p=1$ev38UWZknDavrN8M+/3HqQ$4Yl2NTExlOgyPelyJoz0pF4jEObQabYS74TF7jGYnq0','283c81aa274e8a7b8c24d81b88417d66eda95021a341fb3b9a9f6067b22fd639',0,1798186699,2,1,1,11);
INSERT INTO "users" VALUES(2,'bob','Bøb O''Neil 李 🌱','Two
lines',NULL,'b-2',0,0,'user','active',0,NULL,NULL,0,1798186699,1,1,1,3);
INSERT INTO "users" VALUES(3,'carol','Carol','',NULL,NULL,1,0,'user','active',0,NULL,NULL,0,1798186699,0,1,0,3);
INSERT INTO "users" VALUES(4,'dan','Dan','',NULL,NULL,0,0,'user','suspended',0,NULL,NULL,0,1798186699,0,0,0,4);
INSERT INTO "users" VALUES(5,'eve','Eve','',NULL,NULL,0,0,'user','active',1,NULL,NULL,0,1798186699,0,0,0,3);
INSERT INTO "users" VALUES(6,'franklin','Frank','',NULL,NULL,0,0,'user','active',0,NULL,NULL,0,1798186699,0,0,0,2);
INSERT INTO "users" VALUES(7,NULL,'','',NULL,NULL,0,0,'user','deleted',0,NULL,NULL,0,1798186699,0,0,0,4);
INSERT INTO "users" VALUES(8,'admin','Admin','',NULL,NULL,0,0,'admin','active',0,NULL,NULL,0,1798186699,0,0,0,1);
CREATE TABLE worker_lease (
	id INTEGER NOT NULL, 
	holder VARCHAR(64) DEFAULT '' NOT NULL, 
	expires_at INTEGER DEFAULT 0 NOT NULL, 
	reaches_redis BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_worker_lease PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "worker_lease" VALUES(1,'kept',1798186703,0);
CREATE INDEX ix_users_status_id ON users (status, id);
CREATE INDEX ix_users_followers_count_id ON users (followers_count, id);
CREATE INDEX ix_users_role_id ON users (role, id);
CREATE INDEX ix_users_created_at_id ON users (created_at, id);
CREATE INDEX ix_users_restricted_id ON users (restricted, id);
CREATE INDEX ix_users_following_count_id ON users (following_count, id);
CREATE INDEX ix_search_terms_user_id_term ON search_terms (user_id, term);
CREATE INDEX ix_held_handles_user_id ON held_handles (user_id);
CREATE INDEX ix_held_handles_expires_at ON held_handles (expires_at);
CREATE INDEX ix_api_keys_user_id ON api_keys (user_id);
CREATE INDEX ix_sessions_user_id ON sessions (user_id);
CREATE INDEX ix_sessions_key_id ON sessions (key_id);
CREATE INDEX ix_sessions_expires_at ON sessions (expires_at);
CREATE INDEX ix_links_expires_at ON links (expires_at);
CREATE INDEX ix_links_user_id ON links (user_id);
CREATE INDEX ix_links_key_id ON links (key_id);
CREATE INDEX ix_attempts_bucket_expires_at ON attempts (bucket, expires_at);
CREATE UNIQUE INDEX uq_follows_pair ON follows (follower_id, followee_id);
CREATE INDEX ix_follows_following ON follows (follower_id, id, followee_id, created_at, state);
CREATE INDEX ix_follows_followers ON follows (followee_id, id, follower_id, created_at, state);
CREATE INDEX ix_follows_mutuals ON follows (follower_id, state, id, followee_id, created_at) WHERE state = 2;
CREATE INDEX ix_archived_follows_followee_id ON archived_follows (followee_id);
CREATE INDEX ix_follow_requests_followee_id_id ON follow_requests (followee_id, id);
CREATE INDEX ix_blocks_created_at ON blocks (created_at);
CREATE INDEX ix_blocks_blocked_id ON blocks (blocked_id);
CREATE INDEX ix_notices_user_id_id ON notices (user_id, id);
CREATE INDEX ix_notices_actor_id_user_id ON notices (actor_id, user_id);
CREATE INDEX ix_dismissed_suggestions_suggested_id ON dismissed_suggestions (suggested_id);
CREATE INDEX ix_events_user_id_id ON events (user_id, id);
CREATE INDEX ix_events_other_id_id ON events (other_id, id);
CREATE INDEX ix_jobs_finished_at ON jobs (finished_at);
CREATE INDEX ix_user_days_day_followers_change ON user_days (day, followers_change);
CREATE INDEX ix_reports_reporter_id_user_id ON reports (reporter_id, user_id);
CREATE INDEX ix_reports_user_id_id ON reports (user_id, id);
CREATE INDEX ix_reports_status_user_id ON reports (status, user_id);
CREATE INDEX ix_audit_log_created_at ON audit_log (created_at);
CREATE INDEX ix_audit_log_user_id_id ON audit_log (user_id, id);
CREATE INDEX ix_audit_log_action_id ON audit_log (action, id);
CREATE INDEX ix_audit_log_actor_id_id ON audit_log (actor_id, id);
CREATE INDEX ix_signal_members_user_id ON signal_members (user_id);
CREATE INDEX ix_bulk_members_user_id ON bulk_members (user_id);
CREATE INDEX ix_bulk_members_bulk_id_state_user_id ON bulk_members (bulk_id, state, user_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('attempts',10);
INSERT INTO "sqlite_sequence" VALUES('users',8);
INSERT INTO "sqlite_sequence" VALUES('sessions',1);
INSERT INTO "sqlite_sequence" VALUES('events',22);
INSERT INTO "sqlite_sequence" VALUES('audit_log',4);
INSERT INTO "sqlite_sequence" VALUES('follows',5);
INSERT INTO "sqlite_sequence" VALUES('notices',6);
INSERT INTO "sqlite_sequence" VALUES('follow_requests',1);
INSERT INTO "sqlite_sequence" VALUES('blocks',1);
INSERT INTO "sqlite_sequence" VALUES('jobs',2);
INSERT INTO "sqlite_sequence" VALUES('reports',3);
INSERT INTO "sqlite_sequence" VALUES('bulk_actions',1);
INSERT INTO "sqlite_sequence" VALUES('signals',1);
INSERT INTO "sqlite_sequence" VALUES('links',1);
INSERT INTO "sqlite_sequence" VALUES('api_keys',2);
COMMIT;
