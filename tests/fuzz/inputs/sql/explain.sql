EXPLAIN ANALYZE /* a /* nested */ comment */ SELECT "id"::double precision, ? FROM status ORDER BY level, id FETCH FIRST 3 ROWS ONLY; -- done
