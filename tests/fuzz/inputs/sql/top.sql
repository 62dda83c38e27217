SELECT id * 2 AS a, a + 1, name FROM status ORDER BY reading DESC LIMIT 7
