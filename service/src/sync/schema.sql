-- Version 1 of the server's tables. It runs once, in one transaction.

-- The functions run with their owner's rights, so no caller's schema may come before this one.
SELECT set_config('search_path', quote_ident(current_schema()) || ', pg_temp', true);

DO $$ BEGIN
  IF current_setting('server_encoding') <> 'UTF8' THEN
    RAISE 'the database''s encoding is %, and the views need UTF8', current_setting('server_encoding');
  END IF;
END $$;

CREATE TABLE assent_schema (version integer NOT NULL);
INSERT INTO assent_schema VALUES (1);
GRANT SELECT ON assent_schema TO PUBLIC;

CREATE TABLE assent_logs (
  log      text COLLATE "C" PRIMARY KEY CHECK (char_length(log) = 36),
  owner    name NOT NULL,
  machine  text NOT NULL,
  length   bigint NOT NULL CHECK (length >= 0),
  heard_at timestamptz NOT NULL
);

-- Every column but `log` is hashed as it stands, so none has a type that would respell it.
CREATE TABLE assent_events (
  log     text COLLATE "C" NOT NULL,
  seq     bigint NOT NULL CHECK (seq > 0),
  id      text NOT NULL,
  at      text NOT NULL,
  session text,
  actor   text NOT NULL,
  kind    text NOT NULL,
  v       bigint NOT NULL,
  data    bytea NOT NULL,
  request text,
  hash    bytea NOT NULL,
  PRIMARY KEY (log, seq)
);
CREATE INDEX assent_rare_events ON assent_events (kind)
  WHERE kind NOT IN ('action_checked', 'tool_ran', 'tool_seen', 'turn_began');

CREATE FUNCTION assent_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  RAISE insufficient_privilege USING MESSAGE = 'assent_events is append-only';
END $$;
CREATE TRIGGER assent_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON assent_events
  FOR EACH STATEMENT EXECUTE FUNCTION assent_refuse();

-- Row security would rule out COPY, so a trigger keeps each role to its own logs.
CREATE FUNCTION assent_admit() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
  batch record;
BEGIN
  FOR batch IN SELECT log, min(seq) AS low, max(seq) AS high, count(*) AS size FROM added GROUP BY log LOOP
    IF NOT EXISTS (SELECT FROM assent_logs WHERE log = batch.log AND owner = session_user) THEN
      RAISE insufficient_privilege USING MESSAGE = format('log %s does not belong to the role %s', batch.log, session_user);
    END IF;
    IF batch.size <> batch.high - batch.low + 1
      OR batch.low > 1 AND NOT EXISTS (SELECT FROM assent_events WHERE log = batch.log AND seq = batch.low - 1) THEN
      RAISE check_violation USING MESSAGE = 'a log may have no gap';
    END IF;
  END LOOP;
  RETURN NULL;
END $$;
REVOKE ALL ON FUNCTION assent_admit FROM PUBLIC;
CREATE TRIGGER assent_own_logs_only AFTER INSERT ON assent_events REFERENCING NEW TABLE AS added
  FOR EACH STATEMENT EXECUTE FUNCTION assent_admit();

-- Notes a log's length on its machine, and locks the log until the transaction ends. It gives the number
-- of events here and, for a log that has none yet, the one that came from the same place before it.
CREATE FUNCTION assent_announce(wanted text, place text, events bigint, OUT held bigint, OUT earlier text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$ BEGIN
  IF NOT has_table_privilege(session_user, 'assent_events', 'INSERT') THEN
    RAISE insufficient_privilege USING MESSAGE = format('the role %s may not append', session_user);
  END IF;
  INSERT INTO assent_logs AS known VALUES (wanted, session_user, place, events, now())
    ON CONFLICT (log) DO UPDATE SET length = events, heard_at = now() WHERE known.owner = session_user;
  IF NOT FOUND THEN
    RAISE insufficient_privilege USING MESSAGE = format('log %s does not belong to the role %s', wanted, session_user);
  END IF;
  held := coalesce((SELECT max(seq) FROM assent_events WHERE log = wanted), 0);
  earlier := (SELECT log FROM assent_logs WHERE held = 0 AND owner = session_user AND machine = place AND log <> wanted
              ORDER BY heard_at DESC LIMIT 1);
END $$;

-- All that an appending role can read: the hashes of its own logs.
CREATE FUNCTION assent_hash(wanted text, place bigint) RETURNS bytea
LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT AS $$
  SELECT hash FROM assent_events JOIN assent_logs USING (log) WHERE log = wanted AND seq = place AND owner = session_user
$$;
GRANT EXECUTE ON FUNCTION assent_announce, assent_hash TO PUBLIC;
