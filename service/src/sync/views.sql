-- `schema.rs` fills each name in double braces from the rules in `core`.
-- The usual questions. A row that cannot be read gives NULL, so that one log cannot break the views for all.

-- jsonb cannot hold NUL, which becomes U+FFFD. Escaped backslashes are respelled first, so that none is taken for its start.
CREATE FUNCTION assent_json(data bytea) RETURNS jsonb LANGUAGE plpgsql STABLE STRICT AS $$ BEGIN
  RETURN replace(replace(convert_from(data, 'UTF8'), E'\\\\', E'\\u005c'), E'\\u0000', E'\\ufffd')::jsonb;
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
  RETURN NULL;
END $$;

CREATE FUNCTION assent_time(at text) RETURNS timestamptz LANGUAGE plpgsql STABLE STRICT AS $$ BEGIN
  RETURN at::timestamptz;
EXCEPTION WHEN data_exception THEN
  RETURN NULL;
END $$;

-- Mode and profile as levels, each from strict to loose.
CREATE FUNCTION assent_levels(posture jsonb) RETURNS integer[] LANGUAGE sql IMMUTABLE AS $$
  SELECT ARRAY[
    {{levels_of_posture}}]
$$;

CREATE FUNCTION assent_value(recorded jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE STRICT AS $$
  SELECT coalesce(recorded -> 'value', '"{{withheld}}"')
$$;
GRANT EXECUTE ON FUNCTION assent_json, assent_time, assent_levels, assent_value TO PUBLIC;

CREATE VIEW assent_lag AS
  SELECT log, owner, machine, held, greatest(length - held, 0) AS lag, heard_at
  FROM assent_logs, LATERAL (SELECT coalesce(max(seq), 0) AS held FROM assent_events WHERE log = assent_logs.log) AS here;

CREATE VIEW assent_timeline AS
  SELECT log, owner, machine, seq, assent_time(at) AS at, session, actor, kind, assent_json(data) AS data
  FROM assent_events JOIN assent_logs USING (log);

CREATE VIEW assent_outside_edits AS
  SELECT log, owner, machine, seq, at, data ->> 'target' AS target, change ->> 'file' AS file, change ->> 'key' AS key,
    assent_value(change -> 'old') AS old, assent_value(change -> 'new') AS new,
    change ->> 'class' AS class, change ? 'held' AS held, change ->> 'broken' AS broken
  FROM assent_timeline, LATERAL (
    SELECT jsonb_path_query(data, '$.changes[*]') UNION ALL SELECT jsonb_path_query(data, '$.files[*] ? (exists(@.broken))')
  ) AS found (change)
  WHERE kind = 'outside_edit_seen';

CREATE VIEW assent_loosenings AS
  -- Another process may finish a write after a crash, so the intent says who confirmed it.
  SELECT log, owner, machine, seq, at, session, data #>> '{cause,by}' AS how, data ->> 'target' AS target,
    item ->> 'key' AS key, item -> 'current' AS old, item -> 'new' AS new,
    (SELECT actor FROM assent_events WHERE log = outcome.log
       AND seq = substring(outcome.data ->> 'intent' FROM '^[0-9]{1,18}$')::bigint) AS confirmed_by
  FROM assent_timeline AS outcome,
    jsonb_path_query(data, '$.rows[*] ? (@.outcome == "applied")') AS item
  WHERE kind IN ('settings_applied', 'settings_undone', 'settings_redone') AND item ->> 'class' IN ({{loosening_classes}})
UNION ALL
  SELECT log, owner, machine, seq, at, session, 'mode', NULL, NULL,
    jsonb_build_array(data #> '{was,mode}', data #> '{was,profile,name}'),
    jsonb_build_array(data -> 'mode', data #> '{profile,name}'), actor
  FROM assent_timeline
  WHERE kind = 'mode_changed'
    AND EXISTS (SELECT FROM unnest(assent_levels(data), assent_levels(data -> 'was')) AS level (after, before) WHERE after > before)
UNION ALL
  SELECT log, owner, machine, seq, at, session, 'remembered', NULL, NULL, NULL,
    (SELECT assent_json(ask.data) -> 'action' FROM assent_events AS ask WHERE log = answer.log
       AND seq = substring(answer.data ->> 'ask' FROM '^[0-9]{1,18}$')::bigint), actor
  FROM assent_timeline AS answer
  WHERE kind = 'action_answered' AND data @> '{"approve": true, "remember": true}'
UNION ALL
  SELECT log, owner, machine, seq, at, NULL, 'outside', target, key, old, new, NULL
  FROM assent_outside_edits WHERE held OR class IN ({{loosening_classes}})
UNION ALL
  SELECT log, owner, machine, seq, at, session, 'start', data ->> 'target', NULL, NULL,
    jsonb_build_array(data -> 'mode', data #> '{profile,name}'), actor
  FROM assent_timeline
  WHERE kind = 'session_started' AND NOT data ? 'parent' AND ({{data_has_full_access}});

CREATE VIEW assent_denials AS
  SELECT log, owner, machine, seq, assent_time(at) AS at, session, assent_json(data) -> 'action' AS action,
    assent_json(data) ->> 'rule' AS rule, assent_json(data) ->> 'reason' AS reason
  FROM assent_events JOIN assent_logs USING (log)
  -- Within a JSON string the quotes would be escaped, so only the receipt's own field matches, and no other is parsed.
  WHERE kind = 'action_checked' AND position('"verdict":"deny"'::bytea IN data) > 0;

CREATE VIEW assent_full_access_sessions AS
  SELECT DISTINCT ON (log, session) log, owner, machine, seq, at, session, actor,
    data #>> '{profile,name}' AS profile, start ->> 'target' AS target, start ->> 'workspace' AS workspace
  FROM (SELECT *, first_value(data) OVER (PARTITION BY log, session ORDER BY seq) AS start
        FROM assent_timeline WHERE kind IN ('session_started', 'mode_changed')) AS postures
  WHERE ({{data_has_full_access}})
  ORDER BY log, session, seq;
