//! Writes typed statements as DuckDB SQL.
