SELECT state, total(twice(id)), total_rows(twice_rows(state)) FROM passed_rows((SELECT * FROM feed WHERE id >= $1)) GROUP BY state
