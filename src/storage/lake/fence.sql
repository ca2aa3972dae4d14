-- What Pintail adds to a lake's catalog. DuckLake's own tables keep their layout.

-- The jobs that have come to their last commit, and have not been seen to end.
CREATE TABLE IF NOT EXISTS public.pintail_endings (job text PRIMARY KEY, run text NOT NULL);

-- The DuckDB libraries that have been seen to keep their files through a failed COMMIT.
CREATE TABLE IF NOT EXISTS public.pintail_libraries (version text PRIMARY KEY);

CREATE INDEX IF NOT EXISTS pintail_commits ON public.ducklake_snapshot_changes (commit_extra_info)
WHERE author = 'pintail';

CREATE OR REPLACE VIEW public.pintail_locks AS
SELECT pid, classid::bigint << 32 | objid::bigint AS key, mode = 'ShareLock' AS is_shared
FROM pg_locks
WHERE locktype = 'advisory' AND objsubid = 1 AND granted
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database());

CREATE OR REPLACE FUNCTION public.pintail_key(name text) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$ SELECT hashtextextended(name COLLATE "C", 0) $$;

-- Takes locks in order, and waits so long for each. Returns how many it has taken, whether the next
-- would have been a deadlock, and a snapshot that has all that their earlier holders committed.
CREATE OR REPLACE FUNCTION public.pintail_lock(
    names text[], shared boolean[], milliseconds integer,
    OUT taken bigint, OUT deadlock boolean, OUT snapshot bigint
) LANGUAGE plpgsql AS $$
DECLARE
    wanted bigint;
BEGIN
    taken := 0;
    deadlock := false;
    PERFORM set_config('lock_timeout', milliseconds::text, true);
    FOR place IN 1 .. cardinality(names) LOOP
        wanted := public.pintail_key(names[place]);
        BEGIN
            IF shared[place] THEN
                PERFORM pg_advisory_lock_shared(wanted);
            ELSE
                PERFORM pg_advisory_lock(wanted);
            END IF;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            -- A lock may be granted just as the time runs out.
            IF NOT EXISTS (
                SELECT FROM public.pintail_locks
                WHERE (pid, key, is_shared) = (pg_backend_pid(), wanted, shared[place])
            ) THEN
                deadlock := SQLSTATE = '40P01';
                EXIT;
            END IF;
        END;
        taken := place;
    END LOOP;
    -- An earlier holder's commit may have passed the fence just before it lost the lock.
    PERFORM set_config('lock_timeout', '0', true);
    PERFORM pg_advisory_xact_lock(public.pintail_key('gate'));
    SELECT max(snapshot_id) INTO snapshot FROM public.ducklake_snapshot;
END $$;

-- The lock's name for each table, view and schema that the snapshots of a range have changed.
CREATE OR REPLACE FUNCTION public.pintail_changes(first bigint, last bigint)
RETURNS TABLE (name text, only_appends boolean) LANGUAGE sql STABLE AS $$
    WITH changes AS (
        SELECT part[2]::bigint AS id, bool_and(part[1] = 'inserted_into_table') AS only_appends
        FROM public.ducklake_snapshot_changes,
            regexp_matches(regexp_replace(changes_made, '"[^"]*"', '', 'g'), '(\w+):(\d+)', 'g') AS part
        WHERE snapshot_id BETWEEN first AND last
        GROUP BY id
    ), objects AS (
        SELECT table_id AS id, schema_id, table_name AS name, begin_snapshot, end_snapshot
        FROM public.ducklake_table
        UNION ALL
        SELECT view_id, schema_id, view_name, begin_snapshot, end_snapshot FROM public.ducklake_view
    )
    SELECT 'table ' || lower(schema_name || '.' || o.name COLLATE "C"),
        bool_and(o.begin_snapshot < first AND o.end_snapshot IS NULL AND c.only_appends)
    FROM objects AS o JOIN public.ducklake_schema USING (schema_id) LEFT JOIN changes AS c USING (id)
    WHERE o.begin_snapshot BETWEEN first AND last OR o.end_snapshot BETWEEN first AND last
        OR c.id IS NOT NULL AND o.end_snapshot IS NULL
    GROUP BY 1
    UNION ALL
    SELECT 'database ' || lower(schema_name COLLATE "C"), false FROM public.ducklake_schema
    WHERE begin_snapshot BETWEEN first AND last OR end_snapshot BETWEEN first AND last
$$;

-- Runs inside COMMIT. A commit names its holder of locks, its own number, and how many locks that
-- holder should have. DuckLake tries again after any message with `unique` or `conflict` in it.
CREATE OR REPLACE FUNCTION public.pintail_fence() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    claim text[] := string_to_array(NEW.commit_extra_info, ' ');
    held bigint[];
    exclusive bigint[];
    unlocked text;
BEGIN
    IF NEW.author IS DISTINCT FROM 'pintail' THEN
        RAISE 'pintail: unfenced: a change outside a transaction';
    END IF;
    PERFORM pg_advisory_xact_lock_shared(public.pintail_key('gate'));
    WITH locks AS MATERIALIZED (SELECT * FROM public.pintail_locks)
    SELECT coalesce(array_agg(key), '{}'), coalesce(array_agg(key) FILTER (WHERE NOT is_shared), '{}')
    INTO held, exclusive FROM locks
    WHERE pid IN (SELECT pid FROM locks WHERE key = public.pintail_key('holder ' || claim[1]));
    IF cardinality(held) <> claim[3]::integer OR EXISTS (
        SELECT FROM public.ducklake_snapshot_changes
        WHERE author = 'pintail' AND commit_extra_info = NEW.commit_extra_info
          AND snapshot_id <> NEW.snapshot_id
    ) THEN
        RAISE 'pintail: displaced';
    END IF;
    SELECT name INTO unlocked FROM public.pintail_changes(NEW.snapshot_id, NEW.snapshot_id)
    WHERE name !~ '^(table _pintail\.|database _pintail$)'
      AND public.pintail_key(name) <> ALL (CASE WHEN only_appends THEN held ELSE exclusive END);
    IF FOUND THEN
        RAISE 'pintail: unfenced: a change to % without its lock', unlocked;
    END IF;
    RETURN NULL;
END $$;

-- From here to its COMMIT a transaction keeps all others from theirs, so it must not stall.
CREATE OR REPLACE FUNCTION public.pintail_hurry() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('idle_in_transaction_session_timeout', '20s', true);
    RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS pintail_hurry ON public.ducklake_snapshot_changes;
CREATE TRIGGER pintail_hurry AFTER INSERT ON public.ducklake_snapshot_changes
FOR EACH ROW WHEN (NEW.author = 'pintail') EXECUTE FUNCTION public.pintail_hurry();

DROP TRIGGER IF EXISTS pintail_fence ON public.ducklake_snapshot_changes;
CREATE CONSTRAINT TRIGGER pintail_fence AFTER INSERT ON public.ducklake_snapshot_changes
DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
WHEN (NEW.author = 'pintail' OR current_setting('application_name') = 'pintail')
EXECUTE FUNCTION public.pintail_fence();
