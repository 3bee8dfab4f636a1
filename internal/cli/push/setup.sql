CREATE TABLE IF NOT EXISTS precept_push.subjects (name name PRIMARY KEY, number integer NOT NULL);

-- A view's key is a digest of its text, so a row never speaks of another version of the view.
-- A subject's number picks their slot, and the slot gives their branch of the view and the end of it.
CREATE TABLE IF NOT EXISTS precept_push.views (
  key text PRIMARY KEY,
  slots smallint[] NOT NULL,
  branch integer[] NOT NULL,
  ends timestamptz[] NOT NULL,
  leased boolean[] NOT NULL,
  digest text NOT NULL,
  shape text NOT NULL,
  made text NOT NULL,
  branches text[] NOT NULL
) WITH (toast_tuple_target = 8000);

CREATE TABLE IF NOT EXISTS precept_push.lease (until timestamptz NOT NULL);

-- Row security without a policy also keeps out pg_read_all_data and pg_write_all_data.
ALTER TABLE precept_push.subjects ENABLE ROW LEVEL SECURITY;
ALTER TABLE precept_push.views ENABLE ROW LEVEL SECURITY;
ALTER TABLE precept_push.lease ENABLE ROW LEVEL SECURITY;

-- Default privileges may have given others rights on these tables.
DO $$
DECLARE
  granted record;
BEGIN
  FOR granted IN
    SELECT DISTINCT c.oid::regclass AS relation, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee
    FROM pg_class c, aclexplode(relacl) WHERE relnamespace = 'precept_push'::regnamespace AND grantee <> relowner
  LOOP
    EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', granted.relation, granted.grantee);
  END LOOP;
END $$;

-- Being volatile, this sees a push that was committed while the reader waited for the view.
CREATE OR REPLACE FUNCTION precept_push.latest(view_key text) RETURNS integer LANGUAGE plpgsql VOLATILE AS $$
DECLARE
  found_branch integer;
BEGIN
  SELECT v.branch[v.slots[s.number]] INTO found_branch
  FROM precept_push.views v, precept_push.subjects s WHERE v.key = view_key AND s.name = session_user;
  RETURN found_branch;
END $$;

-- This is called immutable so that the planner works it out, and plans only the reader's own filter and masks.
-- Nothing rests on that being true, as holds() checks the result whenever the plan is run.
CREATE OR REPLACE FUNCTION precept_push.planned(view_key text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN precept_push.latest(view_key);
END $$;

CREATE OR REPLACE FUNCTION precept_push.plan_again() RETURNS void LANGUAGE plpgsql VOLATILE AS $$
BEGIN
  DISCARD PLANS;
  RAISE serialization_failure USING MESSAGE = 'your access has changed since this query was planned; run it again';
END $$;

CREATE OR REPLACE FUNCTION precept_push.holds(view_key text, planned integer) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  found_branch integer;
  found_end timestamptz;
  found_leased boolean;
BEGIN
  SELECT v.branch[v.slots[s.number]], v.ends[v.slots[s.number]], v.leased[v.slots[s.number]] INTO found_branch, found_end, found_leased
  FROM precept_push.views v, precept_push.subjects s WHERE v.key = view_key AND s.name = session_user;
  IF found_branch <> planned THEN
    PERFORM precept_push.plan_again();
  END IF;
  IF found_leased THEN
    found_end := least(found_end, coalesce((SELECT max(until) FROM precept_push.lease), '-infinity'));
  END IF;
  RETURN coalesce(found_branch = planned AND clock_timestamp() < found_end, false);
END $$;

GRANT EXECUTE ON FUNCTION precept_push.planned(text), precept_push.holds(text, integer) TO PUBLIC
