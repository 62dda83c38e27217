WITH g(s, n) AS (SELECT state, count(*) FROM given GROUP BY ALL) SELECT DISTINCT x.n, y.* FROM g x RIGHT JOIN g y USING (s) ORDER BY ALL
