-- Loads a log, indexes it, changes it and reports on it.
CREATE TABLE lines (json TEXT);
.mode tabs
.import sqlite.log lines
CREATE TABLE requests AS
    SELECT json ->> 'time' AS time, json ->> 'user' AS user, json ->> 'path' AS path,
           json ->> 'bytes' AS bytes, json ->> 'note' AS note
    FROM lines;
DROP TABLE lines;
CREATE INDEX by_user ON requests (user, time);
UPDATE requests SET note = upper(note) || ' ' || path WHERE bytes > 10000;
DELETE FROM requests WHERE time % 7 = 0;
SELECT path, count(*), sum(bytes), group_concat(user) FROM requests GROUP BY path ORDER BY 3 DESC;
SELECT user, time - lag(time) OVER (PARTITION BY user ORDER BY time) FROM requests;
VACUUM;
