SELECT id, name FROM given WHERE state BETWEEN 1 AND 9 AND (level = 0 AND id < 9 OR level = 0 AND name ILIKE 'I%') LIMIT 5 OFFSET 2
