SELECT value, name FROM runs(status, name) r, take(given, (SELECT first_row FROM runs(given, state))) t, take(states, 3, 1) WHERE r.first_row = t.id
