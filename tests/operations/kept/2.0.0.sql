BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0015');
CREATE TABLE api_keys (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest VARCHAR(64) NOT NULL, 
	name VARCHAR(100) NOT NULL, 
	user_id INTEGER, 
	created_at INTEGER NOT NULL, scopes VARCHAR(100), last_used_at INTEGER, external_ids BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT uq_api_keys_digest UNIQUE (digest), 
	CONSTRAINT fk_api_keys_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "api_keys" VALUES(1,'58ffa4c7e0a0713732e9b03c9f8b01e2a640d4a516ddc76116b1f8196d4d09d7','app',NULL,1798785916,NULL,NULL,0);
INSERT INTO "api_keys" VALUES(2,'bf82c50b73e61929b4d75878f964438f7fc05c375bfdb964ba29737fef9cd8c4','phone',1,1798785916,NULL,NULL,0);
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
INSERT INTO "archived_follows" VALUES(2,4,1,1798785915);
CREATE TABLE attempts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	bucket VARCHAR(64) NOT NULL, 
	expires_at INTEGER NOT NULL
);
INSERT INTO "attempts" VALUES(1,'7c73dcbb71ebaf2e9c547735ea61b1c0',1798789514);
INSERT INTO "attempts" VALUES(2,'ee759d53d6deb6e5fd5d74c8ebea0681',1798872315);
INSERT INTO "attempts" VALUES(3,'b9f0dbdc27edcbd6c88967a3a2bb5689',1798872315);
INSERT INTO "attempts" VALUES(4,'8e427b4164c2493e24bff7e75c437857',1798872315);
INSERT INTO "attempts" VALUES(5,'72f541d31f49f3713883762c3cd93663',1798872315);
INSERT INTO "attempts" VALUES(6,'20804e9063da3d048b3aabd30d313240',1798872315);
INSERT INTO "attempts" VALUES(7,'20804e9063da3d048b3aabd30d313240',1798872315);
INSERT INTO "attempts" VALUES(8,'c5fb01f44b1ced247b70c071397a9635',1798872315);
INSERT INTO "attempts" VALUES(9,'b3e985593e8901417ab3a657bdd0ddd0',1798872316);
INSERT INTO "attempts" VALUES(10,'39841e78ee37ac62aa17a58ef83c25a9',1798872316);
INSERT INTO "attempts" VALUES(11,'a33361509ef348cd06868ff66ca597a3',1798872316);
INSERT INTO "attempts" VALUES(12,'5984e9e0defd630999a7f50a95c6c834',1798872316);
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
INSERT INTO "audit_log" VALUES(1,NULL,'command line','grant-role',8,NULL,'admin','',1798785915);
INSERT INTO "audit_log" VALUES(2,8,'','restrict',5,NULL,'','Reported three times.',1798785916);
INSERT INTO "audit_log" VALUES(3,8,'','suspend',NULL,1,'','A made-up account.',1798785916);
INSERT INTO "audit_log" VALUES(4,NULL,'command line','add-webhook',NULL,NULL,'1: http://127.0.0.1/hook','',1798785916);
INSERT INTO "audit_log" VALUES(5,NULL,'command line','create-key',NULL,NULL,'app (read, graph, users, events, metrics)','',1798785916);
CREATE TABLE bells (
	id INTEGER NOT NULL, 
	follower_id INTEGER NOT NULL, 
	followee_id INTEGER NOT NULL, 
	CONSTRAINT pk_bells PRIMARY KEY (id), 
	CONSTRAINT uq_bells_follower_id_followee_id UNIQUE (follower_id, followee_id), 
	CONSTRAINT fk_bells_follower_id FOREIGN KEY(follower_id) REFERENCES users (id), 
	CONSTRAINT fk_bells_followee_id FOREIGN KEY(followee_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "bells" VALUES(6,6,9);
CREATE TABLE blocks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	blocker_id INTEGER NOT NULL, 
	blocked_id INTEGER NOT NULL, 
	created_at INTEGER NOT NULL, 
	CONSTRAINT uq_blocks_blocker_id_blocked_id UNIQUE (blocker_id, blocked_id), 
	CONSTRAINT fk_blocks_blocker_id FOREIGN KEY(blocker_id) REFERENCES users (id), 
	CONSTRAINT fk_blocks_blocked_id FOREIGN KEY(blocked_id) REFERENCES users (id)
);
INSERT INTO "blocks" VALUES(1,1,5,1798785915);
CREATE TABLE bulk_actions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	action VARCHAR(32) NOT NULL, 
	state VARCHAR(32) DEFAULT 'preview' NOT NULL, 
	actor_id INTEGER NOT NULL, 
	actor_role VARCHAR(32) NOT NULL, 
	left_out INTEGER DEFAULT 0 NOT NULL, 
	job VARCHAR(32), 
	created_at INTEGER NOT NULL
, draft TEXT);
INSERT INTO "bulk_actions" VALUES(1,'suspend','done',8,'admin',0,'ac57b7a346ac38c6a32b66b4c9a95027',1798785916,NULL);
CREATE TABLE bulk_members (
	bulk_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	state VARCHAR(32) DEFAULT 'pending' NOT NULL, suspended_by VARCHAR(32), 
	CONSTRAINT pk_bulk_members PRIMARY KEY (bulk_id, user_id), 
	CONSTRAINT fk_bulk_members_bulk_id FOREIGN KEY(bulk_id) REFERENCES bulk_actions (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "bulk_members" VALUES(1,4,'settled',NULL);
CREATE TABLE deleted_external_ids (
	digest VARCHAR(64) NOT NULL, 
	user_id INTEGER NOT NULL, 
	CONSTRAINT pk_deleted_external_ids PRIMARY KEY (digest), 
	CONSTRAINT fk_deleted_external_ids_user_id FOREIGN KEY(user_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "deleted_external_ids" VALUES('283bb9deef02e6843abfb538efa1eca70801bd8a701c3f98191e123496339247',11);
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
	created_at INTEGER NOT NULL, notified_id INTEGER, 
	CONSTRAINT uq_events_position UNIQUE (position)
);
INSERT INTO "events" VALUES(1,1,114622294056162,'user.created',1,NULL,NULL,1798785914,NULL);
INSERT INTO "events" VALUES(2,2,114622294056162,'user.created',2,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(3,3,114622294056162,'user.created',3,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(4,4,114622294056162,'user.created',4,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(5,5,114622294056162,'user.created',5,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(6,6,114622294056162,'user.created',6,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(7,7,114622294056162,'user.created',7,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(8,8,114622294056162,'user.created',8,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(9,9,114622294056162,'follow.created',2,1,'follow',1798785915,1);
INSERT INTO "events" VALUES(10,10,114622294056162,'follow.created',4,1,'follow',1798785915,1);
INSERT INTO "events" VALUES(11,11,114622294056162,'follow.created',3,1,'follow',1798785915,1);
INSERT INTO "events" VALUES(12,12,114622294056162,'follow.created',7,1,'follow',1798785915,1);
INSERT INTO "events" VALUES(13,13,114622294056162,'follow.created',1,2,'follow',1798785915,2);
INSERT INTO "events" VALUES(14,14,114622294056162,'request.created',1,3,'follow',1798785915,3);
INSERT INTO "events" VALUES(15,15,114622294056162,'user.updated',1,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(16,16,114622294056162,'user.updated',6,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(17,17,114622294056162,'block.created',1,5,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(18,18,114622294056162,'user.deleted',7,NULL,NULL,1798785915,NULL);
INSERT INTO "events" VALUES(19,19,114622294056162,'follow.deleted',7,1,'deletion',1798785915,NULL);
INSERT INTO "events" VALUES(20,20,114622294056162,'user.updated',5,NULL,NULL,1798785916,NULL);
INSERT INTO "events" VALUES(21,21,114622294056162,'user.suspended',4,NULL,NULL,1798785916,NULL);
INSERT INTO "events" VALUES(22,22,114622294056162,'follow.deleted',4,1,'suspension',1798785916,NULL);
INSERT INTO "events" VALUES(23,23,220275501782420,'user.created',9,NULL,NULL,1798785916,NULL);
INSERT INTO "events" VALUES(24,24,220275501782420,'follow.created',6,9,'follow',1798785916,NULL);
INSERT INTO "events" VALUES(25,25,220275501782420,'follow.updated',6,9,'bell-on',1798785916,NULL);
INSERT INTO "events" VALUES(26,26,220275501782420,'mute.created',6,5,NULL,1798785916,NULL);
INSERT INTO "events" VALUES(27,27,220275501782420,'user.updated',5,NULL,NULL,1798785916,NULL);
INSERT INTO "events" VALUES(28,28,220275501782420,'user.created',10,NULL,NULL,1798785916,NULL);
INSERT INTO "events" VALUES(29,29,220275501782420,'user.created',11,NULL,NULL,1798785916,NULL);
INSERT INTO "events" VALUES(30,30,220275501782420,'user.deleted',11,NULL,NULL,1798785916,NULL);
CREATE TABLE follow_requests (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	follower_id INTEGER NOT NULL, 
	followee_id INTEGER NOT NULL, 
	created_at INTEGER NOT NULL, notify BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT uq_follow_requests_follower_id_followee_id UNIQUE (follower_id, followee_id), 
	CONSTRAINT fk_follow_requests_follower_id FOREIGN KEY(follower_id) REFERENCES users (id), 
	CONSTRAINT fk_follow_requests_followee_id FOREIGN KEY(followee_id) REFERENCES users (id)
);
INSERT INTO "follow_requests" VALUES(1,1,3,1798785915,0);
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
INSERT INTO "follows" VALUES(1,2,1,1798785915,2);
INSERT INTO "follows" VALUES(3,3,1,1798785915,1);
INSERT INTO "follows" VALUES(5,1,2,1798785915,2);
INSERT INTO "follows" VALUES(6,6,9,1798785916,1);
CREATE TABLE held_handles (
	handle VARCHAR(30) NOT NULL, 
	user_id INTEGER, 
	external_id VARCHAR(255), 
	expires_at INTEGER NOT NULL, 
	cleared BOOLEAN DEFAULT 0 NOT NULL, last_event_id INTEGER, 
	CONSTRAINT pk_held_handles PRIMARY KEY (handle), 
	CONSTRAINT fk_held_handles_user_id FOREIGN KEY(user_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "held_handles" VALUES('frank',6,NULL,1801377915,0,NULL);
INSERT INTO "held_handles" VALUES('gone_away',11,'gone',1801377916,0,NULL);
INSERT INTO "held_handles" VALUES('grace',7,NULL,1801377915,0,NULL);
CREATE TABLE hourly_totals (
	hour INTEGER NOT NULL, 
	sign_ups INTEGER DEFAULT 0 NOT NULL, 
	follows INTEGER DEFAULT 0 NOT NULL, 
	unfollows INTEGER DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_hourly_totals PRIMARY KEY (hour)
)
 WITHOUT ROWID

;
INSERT INTO "hourly_totals" VALUES(499662,8,5,0);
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
INSERT INTO "jobs" VALUES(1,'c7099c58c26b7748d8715042b8bad247','settle',7,1,1,1798785915,1798785915);
INSERT INTO "jobs" VALUES(2,'ac57b7a346ac38c6a32b66b4c9a95027','bulk-action',1,2,2,1798785916,1798785916);
INSERT INTO "jobs" VALUES(3,'0a300de44fd0b35b88ffb18ef8737ed6','settle',11,0,0,1798785916,1798785916);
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
INSERT INTO "links" VALUES(1,'0af74f2f8a65ee3a0eebb19f52f93288d947331d7f64b22a8139ff875846a424','sign-in',2,NULL,1798786516);
CREATE TABLE log_state (
	id INTEGER NOT NULL, 
	head INTEGER DEFAULT 0 NOT NULL, 
	oldest INTEGER DEFAULT 0 NOT NULL, 
	tallied INTEGER DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_log_state PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "log_state" VALUES(1,30,0,22);
CREATE TABLE mutes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	muter_id INTEGER NOT NULL, 
	muted_id INTEGER NOT NULL, 
	created_at INTEGER NOT NULL, 
	CONSTRAINT uq_mutes_muter_id_muted_id UNIQUE (muter_id, muted_id), 
	CONSTRAINT fk_mutes_muter_id FOREIGN KEY(muter_id) REFERENCES users (id), 
	CONSTRAINT fk_mutes_muted_id FOREIGN KEY(muted_id) REFERENCES users (id)
);
INSERT INTO "mutes" VALUES(1,6,5,1798785916);
CREATE TABLE notices (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	actor_id INTEGER NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	hidden BOOLEAN DEFAULT 0 NOT NULL, 
	created_at INTEGER NOT NULL, answered BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT fk_notices_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT fk_notices_actor_id FOREIGN KEY(actor_id) REFERENCES users (id)
);
INSERT INTO "notices" VALUES(1,1,2,'follow',0,1798785915,1);
INSERT INTO "notices" VALUES(2,1,4,'follow',0,1798785915,0);
INSERT INTO "notices" VALUES(3,1,3,'follow',0,1798785915,1);
INSERT INTO "notices" VALUES(5,2,1,'follow',0,1798785915,0);
INSERT INTO "notices" VALUES(6,3,1,'request',0,1798785915,0);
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
INSERT INTO "reports" VALUES(1,2,5,'spam','Sells followers.','open',1798785916,'eve','Eve','',NULL);
INSERT INTO "reports" VALUES(2,3,5,'spam','Sells followers.','open',1798785916,'eve','Eve','',NULL);
INSERT INTO "reports" VALUES(3,6,5,'spam','Sells followers.','open',1798785916,'eve','Eve','',NULL);
CREATE TABLE search_terms (
	term VARCHAR(500) NOT NULL, 
	user_id INTEGER NOT NULL, 
	CONSTRAINT pk_search_terms PRIMARY KEY (term, user_id), 
	CONSTRAINT fk_search_terms_user_id FOREIGN KEY(user_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "search_terms" VALUES('alice alic',1);
INSERT INTO "search_terms" VALUES('bob bob bobo boeb lise neil onei seed',2);
INSERT INTO "search_terms" VALUES('boboneilliseedling#3 bob bobo boeb lise neil onei seed',2);
INSERT INTO "search_terms" VALUES('boeboneilliseedling#4 bob bobo boeb lise neil onei seed',2);
INSERT INTO "search_terms" VALUES('liseedling#2 bob bobo boeb lise neil onei seed',2);
INSERT INTO "search_terms" VALUES('neilliseedling bob bobo boeb lise neil onei seed',2);
INSERT INTO "search_terms" VALUES('oneilliseedling bob bobo boeb lise neil onei seed',2);
INSERT INTO "search_terms" VALUES('seedling bob bobo boeb lise neil onei seed',2);
INSERT INTO "search_terms" VALUES('carol caro',3);
INSERT INTO "search_terms" VALUES('dan dan',4);
INSERT INTO "search_terms" VALUES('eve eve',5);
INSERT INTO "search_terms" VALUES('frank fran',6);
INSERT INTO "search_terms" VALUES('franklin fran',6);
INSERT INTO "search_terms" VALUES('admin admi',8);
INSERT INTO "search_terms" VALUES('bees bees',9);
INSERT INTO "search_terms" VALUES('2 2 alic host',10);
INSERT INTO "search_terms" VALUES('alice2 2 alic host',10);
INSERT INTO "search_terms" VALUES('hosted 2 alic host',10);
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
INSERT INTO "sessions" VALUES(1,'52afd2b698ed8a7815ba243f6a9d93ebcc7dd4d06f7a83f0dedd6ab041c2188e',1,NULL,1801377915);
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
INSERT INTO "signals" VALUES(1,'complaints','complaints','{"summary":"Blocked by 5 or more people in a week, or reported by 3 or more.","target_ids":[]}',1798785916);
CREATE TABLE site (
	id INTEGER NOT NULL, 
	cache_id VARCHAR(32) NOT NULL, 
	secret_key VARCHAR(64) NOT NULL, 
	sign_ups_open BOOLEAN DEFAULT 1 NOT NULL, 
	turns INTEGER DEFAULT 0 NOT NULL, cache_namespace VARCHAR(32), cache_locations VARCHAR(500), 
	CONSTRAINT pk_site PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "site" VALUES(1,'0ecac161b766','f1a9728367cb5fc8c123ebd7131bb55d5c1433a661aee82fad3a4eb54b59c600',1,4,NULL,NULL);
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
INSERT INTO "user_days" VALUES(1,20819,2,1,0);
INSERT INTO "user_days" VALUES(2,20819,1,1,0);
INSERT INTO "user_days" VALUES(3,20819,0,1,0);
INSERT INTO "user_days" VALUES(4,20819,0,1,0);
INSERT INTO "user_days" VALUES(7,20819,0,1,0);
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
	version INTEGER DEFAULT 0 NOT NULL, portrait_version VARCHAR(32), suspended_by VARCHAR(32), unlisted BOOLEAN DEFAULT 0 NOT NULL, kind VARCHAR(32) DEFAULT 'person' NOT NULL, language VARCHAR(32), handle_spelling VARCHAR(150), url VARCHAR(2000), host_fields VARCHAR(100), 
	CONSTRAINT uq_users_handle UNIQUE (handle), 
	CONSTRAINT uq_users_external_id UNIQUE (external_id)
);
INSERT INTO "users" VALUES(1,'alice','Alice','',NULL,NULL,0,0,'user','active',0,'$argon2id$v=19$m=19456,t=2,p=1$9ddWMU6+A++50YPyvq2QPA$5tavy/4+XWGTNyyIRq8v90N3TYJGE/az885ar73zX5s','b91a698359a20c2dbaa21fc1e7f1455eea517f84bf26ede283a5cefc98c1bee1',0,1798785914,2,1,1,11,'3d425321b4fa',NULL,0,'person',NULL,NULL,NULL,NULL);
INSERT INTO "users" VALUES(2,'bob','Bøb O''Neil 李 🌱','Two
lines',NULL,'b-2',0,0,'user','active',0,NULL,NULL,0,1798785915,1,1,1,3,NULL,NULL,0,'person',NULL,NULL,NULL,NULL);
INSERT INTO "users" VALUES(3,'carol','Carol','',NULL,NULL,1,0,'user','active',0,NULL,NULL,0,1798785915,0,1,0,3,NULL,NULL,0,'person',NULL,NULL,NULL,NULL);
INSERT INTO "users" VALUES(4,'dan','Dan','',NULL,NULL,0,0,'user','suspended',0,NULL,NULL,0,1798785915,0,0,0,4,NULL,'moderator',0,'person',NULL,NULL,NULL,NULL);
INSERT INTO "users" VALUES(5,'eve','Eve','',NULL,NULL,0,0,'user','active',1,NULL,NULL,0,1798785915,0,0,0,5,NULL,NULL,1,'person','es',NULL,NULL,NULL);
INSERT INTO "users" VALUES(6,'franklin','Frank','',NULL,NULL,0,0,'user','active',0,NULL,NULL,0,1798785915,0,1,0,4,NULL,NULL,0,'person',NULL,NULL,NULL,NULL);
INSERT INTO "users" VALUES(7,NULL,'','',NULL,NULL,0,0,'user','deleted',0,NULL,NULL,0,1798785915,0,0,0,4,NULL,NULL,0,'person',NULL,NULL,NULL,NULL);
INSERT INTO "users" VALUES(8,'admin','Admin','',NULL,NULL,0,0,'admin','active',0,NULL,NULL,0,1798785915,0,0,0,1,NULL,NULL,0,'person',NULL,NULL,NULL,NULL);
INSERT INTO "users" VALUES(9,NULL,'Bees','',NULL,'tag:bees',0,0,'user','active',0,NULL,NULL,0,1798785916,1,0,0,2,NULL,NULL,0,'topic',NULL,NULL,NULL,NULL);
INSERT INTO "users" VALUES(10,'alice_2','Hosted','',NULL,'hosted',0,0,'user','active',0,NULL,NULL,0,1798785916,0,0,0,1,NULL,NULL,0,'person',NULL,NULL,NULL,'handle name');
INSERT INTO "users" VALUES(11,NULL,'','',NULL,NULL,0,0,'user','deleted',0,NULL,NULL,0,1798785916,0,0,0,2,NULL,NULL,0,'person',NULL,NULL,NULL,NULL);
CREATE TABLE webhooks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	url VARCHAR(2000) NOT NULL, 
	secret VARCHAR(64) NOT NULL, 
	types VARCHAR(1000) NOT NULL, 
	position INTEGER NOT NULL, 
	created_at INTEGER NOT NULL, 
	delivery_id VARCHAR(64) DEFAULT '' NOT NULL, 
	delivery_body BLOB, 
	delivery_end INTEGER, 
	failures INTEGER DEFAULT 0 NOT NULL, 
	retry_at_ms INTEGER DEFAULT 0 NOT NULL, 
	last_error VARCHAR(200), 
	last_error_at INTEGER, 
	last_delivered_at INTEGER
, paused_because VARCHAR(32), sent_from VARCHAR(2000), handler VARCHAR(200), runner VARCHAR(64) DEFAULT '' NOT NULL, runner_until INTEGER DEFAULT 0 NOT NULL);
INSERT INTO "webhooks" VALUES(1,'http://127.0.0.1/hook','whsec_q5FxJhflMUCkk6zqFBCE85wgc/o9tU9f2en000kGhzI=','',30,1798785916,'',NULL,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'',0);
CREATE TABLE withheld_values (
	user_id INTEGER NOT NULL, 
	part VARCHAR(32) NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	CONSTRAINT pk_withheld_values PRIMARY KEY (user_id, part), 
	CONSTRAINT fk_withheld_values_user_id FOREIGN KEY(user_id) REFERENCES users (id)
)
 WITHOUT ROWID

;
INSERT INTO "withheld_values" VALUES(10,'wish','2bd806c97f0e00af1a1fc3328fa763a9269723c8db8fac4f93af71db186d6e90');
CREATE TABLE worker_lease (
	id INTEGER NOT NULL, 
	holder VARCHAR(64) DEFAULT '' NOT NULL, 
	expires_at INTEGER DEFAULT 0 NOT NULL, 
	reaches_redis BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_worker_lease PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "worker_lease" VALUES(1,'kept',1798785920,0);
CREATE INDEX ix_users_restricted_id ON users (restricted, id);
CREATE INDEX ix_users_role_id ON users (role, id);
CREATE INDEX ix_users_following_count_id ON users (following_count, id);
CREATE INDEX ix_users_followers_count_id ON users (followers_count, id);
CREATE INDEX ix_users_status_id ON users (status, id);
CREATE INDEX ix_users_created_at_id ON users (created_at, id);
CREATE INDEX ix_api_keys_user_id ON api_keys (user_id);
CREATE INDEX ix_sessions_key_id ON sessions (key_id);
CREATE INDEX ix_sessions_expires_at ON sessions (expires_at);
CREATE INDEX ix_sessions_user_id ON sessions (user_id);
CREATE INDEX ix_links_key_id ON links (key_id);
CREATE INDEX ix_links_user_id ON links (user_id);
CREATE INDEX ix_links_expires_at ON links (expires_at);
CREATE INDEX ix_attempts_bucket_expires_at ON attempts (bucket, expires_at);
CREATE UNIQUE INDEX uq_follows_pair ON follows (follower_id, followee_id);
CREATE INDEX ix_follows_mutuals ON follows (follower_id, state, id, followee_id, created_at) WHERE state = 2;
CREATE INDEX ix_follows_followers ON follows (followee_id, id, follower_id, created_at, state);
CREATE INDEX ix_follows_following ON follows (follower_id, id, followee_id, created_at, state);
CREATE INDEX ix_archived_follows_followee_id ON archived_follows (followee_id);
CREATE INDEX ix_follow_requests_followee_id_id ON follow_requests (followee_id, id);
CREATE INDEX ix_blocks_created_at ON blocks (created_at);
CREATE INDEX ix_blocks_blocked_id ON blocks (blocked_id);
CREATE INDEX ix_notices_actor_id_user_id ON notices (actor_id, user_id);
CREATE INDEX ix_notices_user_id_id ON notices (user_id, id);
CREATE INDEX ix_dismissed_suggestions_suggested_id ON dismissed_suggestions (suggested_id);
CREATE INDEX ix_events_user_id_id ON events (user_id, id);
CREATE INDEX ix_events_other_id_id ON events (other_id, id);
CREATE INDEX ix_jobs_finished_at ON jobs (finished_at);
CREATE INDEX ix_user_days_day_followers_change ON user_days (day, followers_change);
CREATE INDEX ix_reports_status_user_id ON reports (status, user_id);
CREATE INDEX ix_reports_reporter_id_user_id ON reports (reporter_id, user_id);
CREATE INDEX ix_reports_user_id_id ON reports (user_id, id);
CREATE INDEX ix_audit_log_action_id ON audit_log (action, id);
CREATE INDEX ix_audit_log_actor_id_id ON audit_log (actor_id, id);
CREATE INDEX ix_audit_log_created_at ON audit_log (created_at);
CREATE INDEX ix_audit_log_user_id_id ON audit_log (user_id, id);
CREATE INDEX ix_signal_members_user_id ON signal_members (user_id);
CREATE INDEX ix_bulk_members_user_id ON bulk_members (user_id);
CREATE INDEX ix_bulk_members_bulk_id_state_user_id ON bulk_members (bulk_id, state, user_id);
CREATE INDEX ix_search_terms_user_id_term ON search_terms (user_id, term);
CREATE INDEX ix_users_kind_id ON users (kind, id);
CREATE INDEX ix_bells_rung ON bells (followee_id, id, follower_id);
CREATE INDEX ix_mutes_muted_id ON mutes (muted_id);
CREATE INDEX ix_held_handles_user_id ON held_handles (user_id);
CREATE INDEX ix_held_handles_expires_at ON held_handles (expires_at);
CREATE UNIQUE INDEX ix_users_handle_spelling ON users (handle_spelling);
CREATE UNIQUE INDEX ix_webhooks_handler ON webhooks (handler);
CREATE INDEX ix_bells_ringers ON bells (followee_id, follower_id);
CREATE INDEX ix_blocks_blocker_id_id ON blocks (blocker_id, id);
CREATE INDEX ix_mutes_muter_id_id ON mutes (muter_id, id);
CREATE INDEX ix_follow_requests_follower_id_id ON follow_requests (follower_id, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('attempts',12);
INSERT INTO "sqlite_sequence" VALUES('users',11);
INSERT INTO "sqlite_sequence" VALUES('sessions',1);
INSERT INTO "sqlite_sequence" VALUES('events',30);
INSERT INTO "sqlite_sequence" VALUES('audit_log',5);
INSERT INTO "sqlite_sequence" VALUES('follows',6);
INSERT INTO "sqlite_sequence" VALUES('notices',6);
INSERT INTO "sqlite_sequence" VALUES('follow_requests',1);
INSERT INTO "sqlite_sequence" VALUES('blocks',1);
INSERT INTO "sqlite_sequence" VALUES('jobs',3);
INSERT INTO "sqlite_sequence" VALUES('reports',3);
INSERT INTO "sqlite_sequence" VALUES('bulk_actions',1);
INSERT INTO "sqlite_sequence" VALUES('signals',1);
INSERT INTO "sqlite_sequence" VALUES('mutes',1);
INSERT INTO "sqlite_sequence" VALUES('webhooks',1);
INSERT INTO "sqlite_sequence" VALUES('links',1);
INSERT INTO "sqlite_sequence" VALUES('api_keys',2);
COMMIT;
