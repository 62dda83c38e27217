SELECT state % 3 AS k, avg(level), count(DISTINCT name), sum(reading) FILTER (WHERE id > 5) FROM status GROUP BY k HAVING min(ratio) < 50 ORDER BY 2 DESC NULLS FIRST
