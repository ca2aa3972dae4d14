-- A file has no least or greatest text if that is long and not ASCII, or holds a NUL. DuckLake then
-- takes the next file's for the whole table's, and every client's conditions miss rows. It keeps
-- bounds that say nothing.
CREATE OR REPLACE FUNCTION public.pintail_unbound() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE public.ducklake_table_column_stats SET min_value = '', max_value = NULL
    WHERE (table_id, column_id) = (NEW.table_id, NEW.column_id) AND EXISTS (
        SELECT FROM public.ducklake_column
        WHERE (table_id, column_id) = (NEW.table_id, NEW.column_id) AND column_type IN ('varchar', 'json')
    );
    RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS pintail_unbound ON public.ducklake_file_column_stats;
CREATE CONSTRAINT TRIGGER pintail_unbound AFTER INSERT ON public.ducklake_file_column_stats
DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
WHEN (NEW.value_count > 0 AND (NEW.min_value IS NULL OR NEW.max_value IS NULL))
EXECUTE FUNCTION public.pintail_unbound();
