"""One graph of made-up people, in the tables of the usual frameworks, as the usual tools dump them.

Ivy (1) and Kit (3) follow Jun (2).
"""

RAILS_BY_PG_DUMP = """--
-- PostgreSQL database dump
--
SET client_encoding = 'UTF8';
CREATE TABLE public.relationships (
    id bigint NOT NULL,
    follower_id integer,
    followed_id integer,
    created_at timestamp(6) without time zone NOT NULL
);
CREATE TABLE public.users (id bigint NOT NULL, name character varying, email character varying);
CREATE TABLE public.accounts (id bigint NOT NULL, name character varying);
ALTER TABLE ONLY public.relationships
    ALTER COLUMN id SET DEFAULT nextval('public.relationships_id_seq'::regclass);
COPY public.accounts (id, name) FROM stdin;
1\tBilling
\\.
COPY public.relationships (id, follower_id, followed_id, created_at) FROM stdin;
7\t1\t2\t2024-05-01 12:00:00
8\t3\t2\t2024-05-01 12:00:00
\\.
COPY public.users (id, name, email) FROM stdin;
1\tIvy\t\\N
2\tJun\t\\N
3\tKit\t\\N
\\.
ALTER TABLE ONLY public.relationships
    ADD CONSTRAINT fk_rails_1 FOREIGN KEY (follower_id) REFERENCES public.users(id);
-- PostgreSQL database dump complete
"""

LARAVEL_BY_PHPMYADMIN = """-- phpMyAdmin SQL Dump
SET SQL_MODE = "NO_AUTO_VALUE_ON_ZERO";
START TRANSACTION;
SET time_zone = "+00:00";
/*!40101 SET NAMES utf8mb4 */;
CREATE TABLE `followables` (
  `id` bigint UNSIGNED NOT NULL,
  `user_id` bigint UNSIGNED NOT NULL COMMENT 'REFERENCES nothing, AUTO_INCREMENT neither',
  `followable_type` varchar(255) NOT NULL,
  `followable_id` bigint UNSIGNED NOT NULL,
  `accepted_at` timestamp NULL DEFAULT NULL,
  `created_at` timestamp NULL DEFAULT NULL
) ENGINE=InnoDB;
INSERT INTO `followables` (`id`, `user_id`, `followable_type`, `followable_id`, `accepted_at`,
`created_at`) VALUES
(7, 1, 'App\\\\Models\\\\User', 2, '2024-05-02 00:00:00', '2024-05-01 12:00:00'),
(8, 3, 'App\\\\Models\\\\User', 2, '2024-05-03 00:00:00', '2024-05-01 12:00:00');
CREATE TABLE `people` (`id` bigint UNSIGNED NOT NULL, `name` varchar(255) NOT NULL) ENGINE=InnoDB;
INSERT INTO `people` (`id`, `name`) VALUES (1, 'Ivy'), (2, 'Jun'), (3, 'Kit');
ALTER TABLE `followables`
  ADD PRIMARY KEY (`id`),
  ADD KEY `followables_index` (`followable_type`,`followable_id`);
ALTER TABLE `followables`
  MODIFY `id` bigint UNSIGNED NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=9;
ALTER TABLE `followables`
  ADD CONSTRAINT `followables_foreign` FOREIGN KEY (`user_id`) REFERENCES `people` (`id`);
COMMIT;
"""

PRISMA_BY_ADMINER = """-- Adminer 4.8.1 PostgreSQL 15.4 dump
DROP TABLE IF EXISTS "Follows";
CREATE TABLE "public"."Follows" (
    "followingId" integer NOT NULL,
    "followerId" integer NOT NULL,
    CONSTRAINT "Follows_pkey" PRIMARY KEY ("followerId", "followingId")
) WITH (oids = false);
INSERT INTO "Follows" ("followingId", "followerId") VALUES
(2,\t1),
(2,\t3);
DROP TABLE IF EXISTS "Author";
CREATE TABLE "public"."Author" (
    "no" integer DEFAULT nextval('"Author_no_seq"') NOT NULL,
    "name" text,
    CONSTRAINT "Author_pkey" PRIMARY KEY ("no")
) WITH (oids = false);
INSERT INTO "Author" ("no", "name") VALUES (3,\t'Kit'), (1,\t'Ivy'), (2,\t'Jun');
ALTER TABLE ONLY "public"."Follows" ADD CONSTRAINT "Follows_fkey" FOREIGN KEY ("followerId")
REFERENCES "Author"(no) ON UPDATE CASCADE NOT DEFERRABLE;
"""

# These run on SQLite too.
FLASK = """
CREATE TABLE user (id INTEGER NOT NULL, username VARCHAR(64), key TEXT, PRIMARY KEY (id));
INSERT INTO user VALUES(1,'Ivy','a'),(2,'Jun','b'),(3,'Kit','c');
CREATE TABLE followers (followed_id INTEGER, follower_id INTEGER,
  FOREIGN KEY(followed_id) REFERENCES user (id), FOREIGN KEY(follower_id) REFERENCES user (id));
INSERT INTO followers VALUES(2,1),(2,3);
"""

_DJANGO = """
CREATE TABLE "auth_user" ("id" integer NOT NULL PRIMARY KEY, "username" varchar(150));
INSERT INTO auth_user VALUES(1,'somebody'),(2,'else');
CREATE TABLE "choir_profile" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "name" text,
  "user_id" integer REFERENCES "auth_user" ("id"));
INSERT INTO choir_profile VALUES(1,'Ivy',2),(2,'Jun',1),(3,'Kit',NULL);
CREATE TABLE "choir_profile_{field}" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  "from_profile_id" bigint REFERENCES "choir_profile" ("id") DEFERRABLE INITIALLY DEFERRED,
  "to_profile_id" bigint REFERENCES "choir_profile" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO choir_profile_{field} VALUES{rows};
"""
DJANGO_FOLLOWING = _DJANGO.format(field="following", rows="(7,1,2),(8,3,2)")
DJANGO_FOLLOWERS = _DJANGO.format(field="followers", rows="(7,2,1),(8,2,3)")

USERS = """
CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO users VALUES (1,'Ivy'),(2,'Jun'),(3,'Kit');
"""
PRISMA_IMPLICIT = f"""{USERS}
CREATE TABLE "_UserFollows" ("A" INTEGER, "B" INTEGER,
  CONSTRAINT "a" FOREIGN KEY ("A") REFERENCES "users" ("id"),
  CONSTRAINT "b" FOREIGN KEY ("B") REFERENCES "users" ("id"));
INSERT INTO "_UserFollows" VALUES(1,2),(3,2);
"""
OWN_KEY_NAMED_LIKE_AN_END = f"""{USERS}
CREATE TABLE follows (followed_id INT, member_id INT, follower_id INT, PRIMARY KEY (followed_id));
INSERT INTO follows VALUES (51,2,1),(52,2,3);
"""
KEYS_AGAINST_NAMES = f"""{USERS}
CREATE TABLE follows (follower_id INT REFERENCES users, target_id INT, idol INT REFERENCES users);
INSERT INTO follows VALUES (1,40,2),(3,41,2);
"""
