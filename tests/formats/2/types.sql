PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('head','{"kind": "types", "title": "cases.csv", "owner": "local", "created": "2026-12-26T08:04:11.627185Z", "size": 4, "use_cache": true}');
INSERT INTO "meta" VALUES('plan','{"format": 1, "title": "cases.csv", "notes": [], "cases": [["ask Ann now", "Ann", "PERSON", "unspecified", [[4, 7]], ""], ["ask Bea now", "Bea", "PERSON", "unspecified", [[4, 7]], ""], ["call 555", "555", "PHONE_NUMBER", "unspecified", [[5, 8]], ""], ["ask Abe now", "Abe", "PERSON", "unspecified", [[4, 7]], ""]], "threshold": 0.5, "source": ""}');
INSERT INTO "meta" VALUES('label_changes','[]');
INSERT INTO "meta" VALUES('stop','false');
INSERT INTO "meta" VALUES('maskers','[{"spec": "python:tests.toy_maskers:biased", "title": "tests.toy_maskers.biased", "person_labels": ["(usual name labels)"], "identity": {"kind": "python", "model": "tests.toy_maskers:biased", "version": "", "options": {"source": "ac483743aa3cb4bc"}}, "reused": {"count": 0, "first": null, "last": null, "undated": false}}]');
INSERT INTO "meta" VALUES('status','{"state": "done", "message": "Finished", "fraction": 1.0, "done": 4, "total": 4, "failed": 0, "seconds_left": null, "notes": [], "heartbeat": 1798272253.204476, "trouble": ""}');
INSERT INTO "meta" VALUES('folder','"."');
INSERT INTO "meta" VALUES('request','{"reuse": false, "out": "results", "with_names": true}');
CREATE TABLE results (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, masker INTEGER, text INTEGER, result TEXT NOT NULL, UNIQUE (masker, text)
);
INSERT INTO "results" VALUES(1,0,0,'[[4,7,"PERSON",0.9]]');
INSERT INTO "results" VALUES(2,0,1,'[[4,7,"LOCATION",0.9]]');
INSERT INTO "results" VALUES(3,0,2,'[]');
INSERT INTO "results" VALUES(4,0,3,'[[4,7,"PERSON",0.9]]');
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO "texts" VALUES(0,'ask Ann now');
INSERT INTO "texts" VALUES(1,'ask Bea now');
INSERT INTO "texts" VALUES(2,'call 555');
INSERT INTO "texts" VALUES(3,'ask Abe now');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('results',4);
COMMIT;
