PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('head','{"kind": "training", "title": "Trained model: names.csv in templates.txt", "owner": "local", "created": "2027-01-01T05:59:18.056723Z", "size": 4, "use_cache": false}');
INSERT INTO "meta" VALUES('plan','{"format": 1, "audit": "20270101-055913-72f2c8", "base": "sentence-transformers/all-MiniLM-L6-v2", "steps": 800, "seed": 0, "languages": ["en"], "templates": [5, 10], "frames": [[["please tell ", " about the tuaaf"], [[-1, "", ""]], [[], [[11, 16]]]], [["please tell ", " about the tuaak"], [[-1, "", ""]], [[], [[11, 16]]]]], "from_messages": false, "names": [[["Auabh", "", ""], 0.05], [["Buaar", "", ""], 1.05], [["Auabt", "", ""], 0.05], [["Buabq", "", ""], 1.05], [["Auaay", "", ""], 0.05]], "reserved_words": ["auaaa", "auaab", "auaac", "auaad", "auaae", "auaaf", "auaag", "auaah", "auaai", "auaaj", "auaak", "auaal", "auaam", "auaan", "auaao", "auaap", "auaaq", "auaar", "auaas", "auaat", "auaau", "auaav", "auaaw", "auaax", "auaaz", "auaba", "auabb", "auabc", "auabd", "auabe", "auabf", "auabg", "auabi", "auabj", "auabk", "auabl", "auabm", "auabn", "auabo", "auabp", "auabq", "auabr", "auabs", "auabu", "auabv", "auabw", "auabx", "auaby", "auabz", "auaca", "auacb", "auacc", "auacd", "auace", "auacf", "auacg", "auach", "buaaa", "buaab", "buaac", "buaad", "buaae", "buaaf", "buaag", "buaah", "buaai", "buaaj", "buaak", "buaal", "buaam", "buaan", "buaao", "buaap", "buaaq", "buaas", "buaat", "buaau", "buaav", "buaaw", "buaax", "buaay", "buaaz", "buaba", "buabb", "buabc", "buabd", "buabe", "buabf", "buabg", "buabh", "buabi", "buabj", "buabk", "buabl", "buabm", "buabn", "buabo", "buabp", "buabr", "buabs", "buabt", "buabu", "buabv", "buabw", "buabx", "buaby", "buabz", "buaca", "buacb", "buacc", "buacd", "buace", "buacf", "buacg", "buach"], "reserved_keys": ["01180941e29403af", "02fe18655adcb030", "0a81bf0696aaed2f", "1d9817cdbe406144", "1fbd985874ddb236", "257ae22cff24c161", "632d19c84247b1ea", "7adf101712b87829", "7fb9c27b8a1b85f1", "fa655073545ff9b1"], "sentences": [12, 15, 17, 22], "compared": {"spec": "python:tests.toy_maskers:only_a", "title": "tests.toy_maskers.only_a", "labels": ["(usual name labels)"], "threshold": 0.0}, "real_text": []}');
INSERT INTO "meta" VALUES('maskers','[{"spec": "hf:./trained-model", "title": "the trained model", "person_labels": ["(usual name labels)"], "identity": null, "reused": {"count": 0, "first": null, "last": null, "undated": false}, "costs": {"place": "unknown", "destination": "", "estimated_dollars": null, "timed_texts": 0, "seconds": 0.0, "prices": null, "usage": {"replies": 0, "counted": 0, "input_tokens": 0, "output_tokens": 0, "models": []}}, "prompt": "", "second_answers": {}}]');
INSERT INTO "meta" VALUES('adds_to','"20270101-055913-72f2c8"');
INSERT INTO "meta" VALUES('real_text','{"title": "your labelled text", "texts": [["ask Ada", [[4, 7]], 0], ["ask Bo now", [[4, 6]], 1]], "of_model": [[[4, 7, "PERSON", 0.9]], [[7, 10, "PERSON", 0.6]]], "of_audited": [[[4, 7]], []], "audited_title": "Ours"}');
INSERT INTO "meta" VALUES('status','{"state": "done", "message": "", "fraction": null, "done": 0, "total": 4, "failed": 0, "seconds_left": null, "notes": [], "heartbeat": 1798783159.6641579, "trouble": ""}');
INSERT INTO "meta" VALUES('learned','{"base_version": "1110a243fdf4", "words": ["ada", "okafor"], "keys": ["00277479a61bfa28", "00da208f4649fc59"], "sources": ["2 texts of the audit"], "seconds": 0.0}');
INSERT INTO "meta" VALUES('folder','"."');
CREATE TABLE results (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, masker INTEGER, text INTEGER, result TEXT NOT NULL, UNIQUE (masker, text)
);
INSERT INTO "results" VALUES(1,0,0,'[[12,17,"PERSON",0.9]]');
INSERT INTO "results" VALUES(2,0,1,'[[12,17,"PERSON",0.9]]');
INSERT INTO "results" VALUES(3,0,2,'[[12,17,"PERSON",0.9]]');
INSERT INTO "results" VALUES(4,0,3,'[[12,17,"PERSON",0.9]]');
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL, language TEXT);
INSERT INTO "texts" VALUES(0,'please tell Buaaz about the tuaac',NULL);
INSERT INTO "texts" VALUES(1,'please tell Auaar about the tuaac',NULL);
INSERT INTO "texts" VALUES(2,'please tell Auaar about the tuaah',NULL);
INSERT INTO "texts" VALUES(3,'please tell Buabt about the tuaah',NULL);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('results',4);
COMMIT;
