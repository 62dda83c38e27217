SELECT state, (SELECT label FROM states WHERE state = 3) FROM status WHERE id IN (SELECT reading FROM given) OR EXISTS (FROM feed) GROUP BY 1 HAVING sum(id) NOT IN (SELECT id FROM feed)
